"""The page that orrery advise --report writes, as a browser shows it."""

import json
import tempfile
import unittest
from itertools import chain
from pathlib import Path
from typing import Any

from browser import CHROMIUM, LEAST_CONTRAST, Browser
from program import ProgramTest, lines_of

MARKUP = "<img src=x onerror=alert(1)></td>&amp;"
NAME = "<b>tenant'"


@unittest.skipUnless(CHROMIUM, "Chromium is not installed")
class ReportTest(ProgramTest):
    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        profile = cls.enterClassContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        cls.browser = Browser(Path(profile))
        cls.addClassCleanup(cls.browser.close)

    def setUp(self) -> None:
        super().setUp()
        items = lines_of(*({"id": f"{MARKUP[:20]}{n}", NAME: MARKUP + "\u202e" if n % 3 == 0 else f"t{n % 50}",
                            "userId": n % 101, "email": n % 7} for n in range(2000)))
        by_tenant = f"SELECT * FROM c WHERE c[{json.dumps(NAME)}] = @t"
        queries = (f"-- name: {MARKUP}\n{by_tenant};\n{by_tenant} AND c.userId = @u;\n"
                   "SELECT '</pre><script>alert(1)</script>' FROM c")
        self.advice = self.document("advise", "--queries", self.write("<i>.sql", queries), "--unique-key", "/email",
                                    "--name", "db/<u>", "--report", "advice.html", "-", stdin=items)
        self.page = self.folder / "advice.html"

    def texts(self, selector: str) -> Any:
        return self.browser.evaluate(f"[...document.querySelectorAll('{selector}')].map((each) => each.textContent)")

    def test_the_recommendation_comes_first_and_every_part_follows(self) -> None:
        self.browser.open(self.page)
        self.assertEqual(self.texts("h1, h2"), [
            self.advice["recommendation"], "Candidates side by side", "Data and load on the physical partitions",
            "Each request’s route", "Assumptions", "The definition"])
        candidates = self.advice["candidates"]
        self.assertEqual(self.texts(".routes .tag"),
                         [each["queries"][query]["route"] for query in range(3) for each in candidates])
        self.assertEqual(self.texts("pre")[-2:], [self.advice["bicep"], self.advice["command"]])

        charts = self.browser.evaluate("""[...document.querySelectorAll("figure:first-child .chart")].map(
            (chart) => [...chart.querySelectorAll("i")].map((bar) => bar.getBoundingClientRect().height))""")
        sizes = [[partition["bytes"] for partition in each["physicalPartitions"]] for each in candidates]
        bytes_per_pixel = max(chain(*sizes)) / max(chain(*charts))
        for heights, expected in zip(charts, sizes, strict=True):
            for height, size in zip(heights, expected, strict=True):
                self.assertAlmostEqual(height, size / bytes_per_pixel, delta=1)

    def test_values_are_text_and_nothing_is_loaded(self) -> None:
        self.browser.open(self.page)
        self.assertEqual(self.texts("img, script, u, th b, code b, small i"), [])
        (text,) = self.texts("body")
        for shown in (f'["{MARKUP}\\u202e"]', "</pre><script>alert(1)</script>", NAME, "<i>.sql:2", "'db/<u>'"):
            self.assertIn(shown, text)
        self.assertNotIn("\u202e", text)
        self.assertEqual([event["request"]["url"] for event in self.browser.seen("Network.requestWillBeSent")],
                         [self.page.as_uri()])
        self.assertEqual(self.browser.seen("Log.entryAdded"), [])

    def test_it_reads_well_in_light_in_dark_and_on_paper(self) -> None:
        for scheme, media, is_dark in (("light", "screen", False), ("dark", "screen", True), ("dark", "print", False)):
            with self.subTest(scheme=scheme, media=media):
                self.browser.open(self.page, scheme, media)
                red = self.browser.evaluate("parseInt(getComputedStyle(document.body).backgroundColor.slice(4))")
                self.assertEqual(red < 128, is_dark)
                self.assertGreaterEqual(self.browser.evaluate(LEAST_CONTRAST), 4.5)
        self.assertTrue(self.browser.pdf().startswith(b"%PDF"))

    def test_it_fits_a_phone_and_a_sheet(self) -> None:
        for media, width in (("screen", 390), ("print", 688)):
            with self.subTest(media):
                self.browser.open(self.page, media=media, width=width)
                self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), width)
