"""A tab of headless Chromium that shows the explorer, worked with the mouse and the keyboard."""

import base64
import json
import time
import urllib.parse
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from browser import PATIENCE, Browser

KEY_CODES = {"Enter": 13, "Escape": 27, "Tab": 9, "ArrowDown": 40, "ArrowUp": 38, "ArrowRight": 39, "ArrowLeft": 37,
             "End": 35, " ": 32}

# `all` gives the visible elements that a selector picks. With a `name`, it gives those that have it as their label, or
# as the text of themselves or of their first part. While a dialog is open, it looks only there.
HELPERS = """
const all = (selector, name) => [...([...document.querySelectorAll("dialog[open]")].at(-1) ?? document)
    .querySelectorAll(selector)].filter((each) => each.checkVisibility() && (!name ||
        [each.ariaLabel, each.textContent, each.firstElementChild?.textContent].includes(name)));
const texts = (selector) => all(selector).map((each) => each.textContent);
const editor = (name) => all(".CodeMirror").map((each) => each.CodeMirror)
    .find((each) => each.getOption("screenReaderLabel") === name);
"""


class Tab(Browser):
    def _receive(self) -> Any:
        """Agrees when the browser asks whether to leave a page."""
        message = super()._receive()
        if message.get("method") == "Page.javascriptDialogOpening" and message["params"]["type"] == "beforeunload":
            assert self.process.stdin
            command = {"id": 2, "method": "Page.handleJavaScriptDialog", "params": {"accept": True}, **self.session}
            self.process.stdin.write(json.dumps(command).encode() + b"\0")
        return {} if message.get("id") == 2 else message

    def visit(self, server: str, place: dict[str, str], size: tuple[int, int] = (1360, 860)) -> None:
        """Loads the page afresh."""
        self.call("Emulation.setDeviceMetricsOverride", width=size[0], height=size[1], deviceScaleFactor=1,
                  mobile=False)
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.set_scheme("light")
        self.load("about:blank")
        self.load(f"{server}/_explorer/index.html#{urllib.parse.urlencode(place)}")

    def set_scheme(self, scheme: str) -> None:
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme},
                                                          {"name": "prefers-reduced-motion", "value": "reduce"}])

    def load(self, url: str | None = None) -> None:
        """Without a URL it reloads."""
        loads = len(self.seen("Page.loadEventFired"))
        if url:
            self.call("Page.navigate", url=url)
        else:
            self.call("Page.reload")
        while len(self.seen("Page.loadEventFired")) == loads:
            self._receive()

    def run(self, script: str) -> Any:
        answer = self.call("Runtime.evaluate", expression=f"{{{HELPERS}\n{script}}}", returnByValue=True,
                           awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def until(self, script: str, expected: Any = ...) -> Any:
        """Waits for the script to give `expected`, or without that anything true, and returns it."""
        deadline = time.monotonic() + PATIENCE
        while True:
            value = self.run(script)
            if bool(value) if expected is ... else value == expected:
                return value
            assert time.monotonic() < deadline, (
                f"{script} gives {value!r}, not {expected!r}. The page reads:\n{self.run('document.body.innerText')}")
            time.sleep(0.02)

    def shows(self, selector: str, expected: list[str]) -> None:
        """Waits until these are the texts of the visible elements."""
        self.until(f"texts({json.dumps(selector)})", expected)

    def says(self, selector: str, part: str) -> None:
        """Waits until a visible element has `part` in its text."""
        self.until(f"texts({json.dumps(selector)}).some((text) => text.includes({json.dumps(part)}))")

    def click(self, name: str, selector: str = "a, button, summary, input") -> list[float]:
        """Waits for a control that nothing covers, and clicks on its middle, which it returns. If the control moves
        away at that moment, the page does not get the click, which is then aimed again."""
        deadline = time.monotonic() + PATIENCE
        while True:
            place: list[float] = self.until(f"""(() => {{
                const [found] = all({json.dumps(selector)}, {json.dumps(name)});
                if (!found || found.disabled) return false;
                found.scrollIntoView({{ block: "nearest" }});
                const {{ x, y, width, height }} = found.getBoundingClientRect();
                const middle = [x + width / 2, y + height / 2];
                if (!found.contains(document.elementFromPoint(...middle))) return false;
                window.aim = new AbortController();
                addEventListener("click", (event) => {{
                    aim.isHit = found.contains(event.target);
                    aim.abort();
                    if (aim.isHit) return;
                    event.preventDefault();
                    event.stopPropagation();
                }}, {{ capture: true, signal: aim.signal }});
                return middle;
            }})()""")
            self.click_at(place)
            if self.run("aim.abort(), aim.isHit"):
                return place
            assert time.monotonic() < deadline, f"{name} does not stay in its place"

    def click_at(self, place: list[float], count: int = 1) -> None:
        """With a `count` of 2, it is the second click of a double click."""
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=place[0], y=place[1], button="left", clickCount=count)

    def type(self, text: str) -> None:
        for key in text:
            self.press(key)

    def press(self, key: str, control: bool = False) -> None:
        code = KEY_CODES.get(key, ord(key[0].upper()) if key.isalnum() else 0)
        text = "" if control or (len(key) > 1 and key != "Enter") else "\r" if key == "Enter" else key
        event = {"key": key, "windowsVirtualKeyCode": code, "modifiers": 2 if control else 0}
        self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
        self.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def enter(self, name: str, text: str) -> None:
        """Replaces the text of a box or an editor, or chooses an option by its value."""
        is_typed = self.until(f"""(() => {{
            const found = editor({json.dumps(name)}) ?? all("input, select", {json.dumps(name)})[0];
            if (!found || (found.getWrapperElement?.() ?? found).closest("[inert]")) return undefined;
            found.focus();
            if (found.tagName === "SELECT") {{
                found.value = {json.dumps(text)};
                for (const type of ["input", "change"]) found.dispatchEvent(new Event(type, {{ bubbles: true }}));
            }} else if (found.select) found.select();
            else found.replaceRange({json.dumps(text)}, {{ line: 0, ch: 0 }}, {{ line: found.lineCount() }}, "paste");
            return [found.tagName === "INPUT"];
        }})()""")[0]
        if is_typed:
            self.call("Input.insertText", text=text)

    def choose_files(self, *files: Path) -> None:
        self.until("all('input[type=file]').length")
        picker = self.call("Runtime.evaluate", expression="document.querySelector('input[type=file]')")
        self.call("DOM.setFileInputFiles", files=[str(file) for file in files], objectId=picker["result"]["objectId"])

    def download(self, name: str, folder: Path) -> bytes:
        """Presses a button, and returns the file that it saves."""
        self.call("Browser.setDownloadBehavior", behavior="allowAndName", downloadPath=str(folder), eventsEnabled=True)
        earlier = len(self.seen("Browser.downloadProgress"))
        self.click(name)
        while not (done := [each for each in self.seen("Browser.downloadProgress")[earlier:]
                            if each["state"] != "inProgress"]):
            self._receive()
        return (folder / str(done[0]["guid"])).read_bytes()

    @contextmanager
    def holding(self, *patterns: str) -> Iterator[Callable[[], Any]]:
        """Holds back the requests whose URLs fit, until the end. It gives a function that waits for the next one."""
        taken = len(self.seen("Fetch.requestPaused"))

        def next_request() -> Any:
            nonlocal taken
            while len(self.seen("Fetch.requestPaused")) == taken:
                self._receive()
            taken += 1
            return self.seen("Fetch.requestPaused")[taken - 1]

        self.call("Fetch.enable", patterns=[{"urlPattern": each} for each in patterns])
        try:
            yield next_request
        finally:
            self.call("Fetch.disable")

    def await_answer(self, ending: str) -> None:
        """Waits until a request whose URL ends so has been answered."""
        deadline = time.monotonic() + PATIENCE
        while not any(each["response"]["url"].endswith(ending) for each in self.seen("Network.responseReceived")):
            assert time.monotonic() < deadline, f"there is no answer from {ending}"
            self._receive()

    def answer(self, request: Any, body: Any) -> None:
        """Answers a request that is held back."""
        self.call("Fetch.fulfillRequest", requestId=request["requestId"], responseCode=200,
                  body=base64.b64encode(json.dumps(body).encode()).decode())

    def screenshot(self) -> bytes:
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])
