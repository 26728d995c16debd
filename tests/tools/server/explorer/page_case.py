"""What the tests of the page share: a browser, and the checks that hold for every flow."""

import json
import tempfile
import unittest
from pathlib import Path
from typing import Any

from browser import CHROMIUM
from explorer_case import ExplorerTest
from explorer_tab import Tab
from server import EMULATOR_KEY, Server

FIRST = {"id": "o0", "at": '["t0","u0"]'}


@unittest.skipUnless(CHROMIUM, "Chromium is not installed")
class PageCase(ExplorerTest):
    tab: Tab

    @classmethod
    def setUpClass(cls) -> None:
        cls.tab = Tab(Path(cls.enterClassContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))))
        cls.addClassCleanup(cls.tab.close)
        cls.tab.call("Runtime.enable")

    def start(self, **options: Any) -> Server:
        return super().start(**{"key": EMULATOR_KEY, **options})

    def tearDown(self) -> None:
        """No flow may throw, break the content security policy, or reach another host."""
        self.tab.run("location.protocol === 'about:' || sessionStorage.clear()")
        self.tab.load("about:blank")
        thrown = self.tab.seen("Runtime.exceptionThrown")
        logged = [each for each in self.tab.seen("Log.entryAdded") if each["entry"]["source"] in ("security", "other")]
        urls = [each["request"]["url"] for each in self.tab.seen("Network.requestWillBeSent")]
        self.tab.events.clear()
        self.assertEqual(thrown + logged, [])
        self.assertEqual([url for url in urls if not url.startswith((self.server.url, "data:"))], [])

    def visit(self, **place: str) -> None:
        self.tab.visit(self.server.url, self.names | place)

    def edit_item(self, old: str, new: str) -> str:
        text: str = self.tab.until(f"(text => text?.includes({json.dumps(old)}) && text)(editor('Item')?.getValue())")
        self.tab.enter("Item", text.replace(old, new))
        return text.replace(old, new)
