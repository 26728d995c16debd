"""The explorer's main flows, in headless Chromium."""

import csv
import io
import json
import re
import urllib.parse

from browser import LEAST_CONTRAST
from explorer_case import LARGE, ORDERS, lines_of
from page_case import FIRST, PageCase
from server import EMULATOR_KEY, KEY, key_header

MARKUP = "<img src=x onerror=alert(1)>&amp;"


class PageTest(PageCase):
    def test_an_empty_account_offers_a_sample_whose_partitions_light_up_and_split(self) -> None:
        self.visit()
        self.tab.load(self.server.url)
        with self.tab.holding("*/api/samples") as held:
            self.tab.click("Load sample data")
            held()
            self.tab.press("Escape")
            self.tab.await_answer("/cancel")
        self.tab.await_answer("events")
        self.assertEqual(self.ask("account")["databases"][0]["containers"], [])
        self.tab.shows(".tree li a", ["samples"])
        self.tab.click("Load sample data")
        self.tab.says(".figure", "20,000items")
        self.names = {"database": "samples", "container": "events"}
        before = self.ask("partitions")["partitions"]
        areas = self.tab.until("all('.map > div').map((tile) => tile.offsetWidth * tile.offsetHeight)")
        for partition, area in zip(before, areas, strict=True):
            self.assertAlmostEqual(area / sum(areas) / partition["bytes"] * sum(each["bytes"] for each in before), 1,
                                   delta=0.2)
        self.tab.says(".largest a:first-child", "tenant-1")

        query = "SELECT * FROM c WHERE c.TenantId = 'tenant-1'"
        self.tab.enter("Query", query)

        def await_lit() -> None:
            partitions = self.ask("partitions")["partitions"]
            visited = self.ask("explain", query=query)["explanation"]["visited"]
            self.assertIn(len(visited), range(2, len(partitions) // 2))
            self.tab.until("all('.map .lit').map((tile) => tile.dataset.id)", [partitions[at]["id"] for at in visited])

        await_lit()
        self.ask("samples", job="more", first=20_000, count=10_000)
        self.tab.says(".splits li", "split into")
        self.assertGreater(len(self.ask("partitions")["partitions"]), len(before))
        await_lit()

        self.tab.run("all('.map')[0].focus()")
        self.tab.press("ArrowRight")
        self.tab.says(".caption", f"Partition {self.ask('partitions')['partitions'][0]['id']}")
        self.tab.press("2")
        self.tab.until("all('.query').length && editor('Query').getValue()", query)

    def test_a_container_is_created_filled_changed_and_deleted(self) -> None:
        tab = self.tab
        self.visit()
        tab.click("New container")
        for name, text in (("Database", "shop"), ("Container", "orders"), ("Key level 1", "tenant")):
            tab.enter(name, text)
        tab.says("[aria-label='Partition key'] .notice", "write /tenant")
        tab.enter("Key level 1", "/tenant")
        for level, path in ((2, "/user"), (3, "/id")):
            tab.click("Add a level")
            tab.enter(f"Key level {level}", path)
        self.assertEqual(tab.run("all('button', 'Add a level').length"), 0)
        tab.click("Add a unique key")
        for name, text in (("Unique key 1", "/receipt, /year"), ("Time to live", "on"), ("Seconds to live", "86400"),
                           ("Throughput", "manual"), ("Request units per second", "450")):
            tab.enter(name, text)
        tab.click("Create")
        tab.says("[aria-label='Throughput'] .notice", "in steps of 100")
        self.assertEqual(self.ask("account")["databases"], [])
        tab.enter("Request units per second", "500")
        tab.until("all('.field .notice').length", 0)
        tab.click("Create")
        tab.shows("main > header .paths code", ["/tenant", "/user", "/id"])
        self.names = {"database": "shop", "container": "orders"}
        made = self.ask("container")
        self.assertEqual((made["uniqueKeys"], made["definition"]["defaultTtl"], made["throughput"]["units"]),
                         ([["/receipt", "/year"]], 86400, 500))

        # The first file takes several requests.
        (self.folder / "a.jsonl").write_bytes(lines_of([item | {"note": "x" * 40_000} for item in ORDERS]))
        (self.folder / "b.csv").write_text("id,tenant,user\r\nlast,t3,u0\r\no0,t0,u0\r\n")
        tab.click("Import")
        tab.choose_files(self.folder / "a.jsonl", self.folder / "b.csv")
        tab.click("Import")
        tab.says(".notice.bad", "b.csv:3")
        tab.click("Store the good items, and list the others")
        with tab.holding("*/api/import") as held:
            tab.click("Import")
            held()
            tab.click("Cancel")
            tab.await_answer("/cancel")
        tab.says(".notice", "Nothing has been stored")
        self.assertEqual(self.ask("keys")["items"], 0)
        # So small an import ends before the page asks how far it is, so the test answers for the server.
        with tab.holding("*/api/import", "*/api/progress") as held:
            tab.click("Import")
            held()
            tab.says("dialog small", "Sending 4 MB of 4.6 MB")
            tab.answer(held(), {"bytesRead": 1, "itemsRead": 120, "itemsStored": 60})
            tab.says("dialog small", "Storing 60 of 120 items")
            self.assertAlmostEqual(tab.run("document.querySelector('progress').value"), 5 / 6)
        tab.says(".notice", "Imported 121 items, 1 skipped")
        tab.click("Close")
        tab.says(".totals", "121 items")

        tab.click("Settings")
        tab.enter("Time to live", "off")
        tab.enter("Request units per second", "20000")
        tab.click("Save")
        tab.says(".notice", "Saved")
        changed = self.ask("container")
        self.assertEqual((changed["definition"].get("defaultTtl"), changed["throughput"]["units"]), (None, 20_000))

        tab.click("Delete container")
        tab.enter("Name", "order")
        tab.click("Delete")
        tab.says(".notice", "Nothing has been deleted")
        self.assertEqual(self.call("container").status, 200)
        tab.enter("Name", "orders")
        tab.click("Delete")
        tab.shows(".tree li a", ["shop"])
        self.assertEqual(self.call("container").status, 404)

    def test_items_are_browsed_by_keyboard_and_the_url_keeps_the_place(self) -> None:
        tab = self.tab
        self.make_orders()
        self.visit()
        tab.shows(".keys .list :is(span:not(.meter), small)", ["t0", "60", "t1", "40", "t2", "20"])
        tab.run("all('.keys input')[0].focus()")
        for key in ("Tab", "ArrowDown", "Enter"):
            tab.press(key)
        tab.shows(".keys .list small", ["10"] * 4)
        tab.press("Enter")
        tab.until("all('.listed .list a').length", 10)
        for key in ("Tab", "Tab", "ArrowDown", "Enter"):
            tab.press(key)
        text = tab.until("editor('Item')?.getValue()")
        item = json.loads(text)
        self.assertIn(item, ORDERS)

        tab.load()
        tab.until("editor('Item')?.getValue()", text)
        tab.shows(".trail a", ["All items", "t1", item["user"]])
        tab.shows(".listed [aria-current] b", [item["id"]])
        self.upsert(item | {"id": "from the application", "receipt": -1})
        tab.until("all('.listed .list a').length", 11)
        tab.run("history.go(-2)")
        tab.shows(".trail a", ["All items", "t1"])

    def test_an_item_is_created_edited_and_deleted_with_its_large_integers(self) -> None:
        tab = self.tab
        self.make_orders([])
        self.visit(key=f'[{LARGE},"u"]')
        tab.click("New item")
        self.edit_item('"user": "u"', f'"user": "u", "n": [-{LARGE}, 18446744073709551615, {{}}, []], "7": "a,]\\"}}"')
        tab.press("Enter", control=True)
        tab.says(".notice", "Saved")
        item = json.loads(tab.run("editor('Item').getValue()"))
        self.assertEqual(list(item.items())[1:], [("tenant", LARGE), ("user", "u"),
                                                  ("n", [-LARGE, 2 ** 64 - 1, {}, []]), ("7", 'a,]"}')])

        tab.load()
        self.edit_item('"7"', '"8" "7"')
        tab.click("Save")
        tab.until("all('.notice.bad').length && texts('.marked').join('')", '"')
        self.edit_item('"8" ', '"8": 8, ')
        tab.click("Save")
        tab.says(".notice", "Saved")
        self.assertEqual(self.stored(item["id"]), [item | {"8": 8}])

        tab.click("Delete")
        tab.says("dialog h2", item["id"])
        tab.click("Delete")
        tab.says(".listed", "There are no items here")
        self.assertEqual(self.stored(item["id"]), [])
        self.assertEqual(tab.run("document.activeElement.ariaLabel"), "Find an id")

    def test_a_conflict_or_a_stale_etag_loses_no_typing(self) -> None:
        tab = self.tab
        self.make_orders(defaultTtl=-1)  # Then the server cannot tell the page whether items have changed.
        self.visit(**FIRST)
        typed = self.edit_item('"receipt": 0', '"receipt": 1')
        tab.click("Save")
        tab.says(".notice", "Unique index constraint violation")
        tab.click("Open o1")
        tab.shows(".item h2", ["o1"])
        tab.run("history.back()")
        tab.until("editor('Item')?.getValue()", typed)

        self.upsert(ORDERS[0] | {"by": "another"})
        typed = self.edit_item('"receipt": 1', '"receipt": 1000')
        tab.load()
        tab.click("Save")
        tab.says(".notice", "has changed since you opened it")
        self.assertIn("another", tab.run("editor('Stored version').getValue()"))
        self.assertEqual((tab.run("editor('Item').getValue()"), self.stored("o0")[0]["receipt"]), (typed, 0))
        tab.until("all('.differs').length", 2)
        tab.click("Overwrite it")
        tab.says(".notice", "Saved")
        self.assertEqual(self.stored("o0"), [json.loads(typed)])

        self.upsert(ORDERS[0])
        tab.until("JSON.parse(editor('Item').getValue())", ORDERS[0])
        typed = self.edit_item("Oslo", "Bergen")
        self.delete("o0", "t0", "u0")
        tab.click("Save")
        tab.click("Save as a new item")
        tab.says(".notice", "Saved")
        self.assertEqual(self.stored("o0"), [json.loads(typed)])

    def test_a_query_is_completed_marked_routed_paged_and_remembered(self) -> None:
        tab = self.tab
        self.make_orders()
        self.visit(view="query")
        tab.enter("Query", "SELECT 'é😀', d.id FROM c")
        tab.shows(".marked.bad", ["d"])
        self.assertEqual(tab.run("texts('.cm-keyword')"), ["SELECT", "FROM"])

        tab.enter("Query", "SELECT * FROM c JOIN l IN c.lines WHERE l")
        tab.run("editor('Query').execCommand('goDocEnd')")
        tab.press(".")
        tab.shows(".CodeMirror-hint span", ["unit price"])
        tab.press("Enter")
        tab.until("editor('Query').getValue().endsWith('WHERE l[\"unit price\"]')")

        routed = "SELECT c.user, COUNT(1) AS n FROM c WHERE c.tenant = @t GROUP BY c.user"
        tab.enter("Query", routed)
        tab.enter("@t", "t2")
        tab.says(".route", "targeted1 of 5 partitions")
        tab.says(".suggestion", "c.user")
        tab.press("Enter")
        tab.shows("tbody td:not(.rest)", [text for n in range(4) for text in (f"u{n}", "5")])
        tab.click("Plan")
        tab.until("texts('.plan div').some((text) => /^Filter.*20 rows[\\d.]+ .?s$/.test(text))")

        tab.click("Table")
        tab.enter("Query", "SELECT * FROM c ORDER BY c.receipt")
        tab.says(".route", "fan-out5 of 5 partitions")
        tab.press("Enter", control=True)
        tab.click("Next")
        tab.shows(".count", ["Rows 101–120"])
        tab.click("JSON")
        self.assertEqual([row["id"] for row in json.loads(tab.until("editor('Rows')?.getValue()"))],
                         [item["id"] for item in ORDERS[100:]])
        tab.click("Previous")
        tab.shows(".count", ["Rows 1–100"])
        tab.click("Table")
        tab.click("3", "tbody a")
        tab.shows(".item h2", ["o2"])

        tab.load()
        tab.click("Query")
        tab.click("History")
        tab.click(routed)
        tab.until("[editor('Query')?.getValue(), all('input', '@t')[0]?.value]", [routed, "t2"])

    def test_a_long_query_is_cancelled(self) -> None:
        self.make_orders([{"id": "wide", "n": list(range(2000))}])
        joins = "".join(f" JOIN {name} IN c.n" for name in "wxyz")
        self.visit(view="query", query=f"SELECT VALUE SUM(w * x + y * z) FROM c{joins}")
        self.tab.click("Run")
        self.tab.click("Cancel")
        self.tab.says("[role=status]", "Cancelled")
        self.tab.press("/")
        self.tab.press("Enter", control=True)
        self.tab.says("[role=status]", "Running")
        self.tab.press("Escape")
        self.tab.says("[role=status]", "Cancelled")
        self.assertEqual([each["response"]["status"] for each in self.tab.seen("Network.responseReceived")
                          if each["response"]["url"].endswith("/api/query")], [499, 499])

    def test_a_download_has_every_page_and_keeps_text_as_text(self) -> None:
        risky = ["=1+1", "+1", "-x", "@SUM(A1)", " =1", "\t1", "007", "1e5", "1/2", "2024-01-02", "TRUE", "'a"]
        plain = ['a, "b"\nc', "Zoë", "2024-01-02T03:04:05Z", "a=1"]
        self.make_orders([{"id": "a", "texts": risky + plain, "more": list(range(700))}])
        self.visit(view="query", query=f"SELECT t, -1.5 AS n, {LARGE} AS large, {{'=a': [m]}} AS o "
                                       "FROM c JOIN m IN c.more JOIN t IN c.texts")
        self.tab.click("Run")
        self.assertEqual(json.loads(self.tab.download("Download JSON", self.folder)),
                         [{"t": text, "n": -1.5, "large": LARGE, "o": {"=a": [m]}}
                          for m in range(700) for text in risky + plain])
        text = self.tab.download("Download CSV", self.folder).decode()
        heading, *rows = csv.reader(io.StringIO(text.removeprefix("\ufeff"), newline=""))
        self.assertEqual((text[0], heading, len(rows)), ("\ufeff", ["t", "n", "large", "o"], 700 * 16))
        self.assertEqual([row[0] for row in rows[:16]], ["'" + each for each in risky] + plain)
        self.assertEqual(rows[0][1:], ["-1.5", f"'{LARGE}", '{"=a":[0]}'])
        self.tab.says(".notice", "To import the rows again, download JSON")

    def test_traffic_marks_fan_outs_and_leads_to_the_editor_and_to_advice(self) -> None:
        tab = self.tab
        self.make_orders()
        self.visit(view="traffic")
        tab.says(".blank", "Point your application")
        query = "SELECT c.id FROM c WHERE c.receipt = @r"
        for _ in range(3):
            self.server.send("GET", f"{self.path}/docs/o0", None, key_header("t0", "u0"))
        self.server.query(self.path, query, parameters=[{"name": "@r", "value": 7}])
        tab.shows("tbody .tag", ["fan-out", "single-partition"])
        tab.until("/5 of 5200[\\d.]+ RU[\\d.]+ .?s$/.test(texts('.fans-out')[0])")
        tab.until("/read ×3o0.*2003 RU/.test(texts('tbody tr')[1])")
        tab.click("Fan-outs only")
        tab.shows("tbody .tag", ["fan-out"])

        tab.click("Advice on the key")
        tab.until("all('iframe')[0]?.title", self.ask("advice", job="a")["advice"]["recommendation"])
        self.assertIn(query, tab.download("Download report", self.folder).decode())
        tab.click("Requests")
        tab.click(query)
        tab.until("all('input', '@r')[0]?.value", "7")
        tab.click("Run")
        tab.shows("tbody td:not(.rest)", ["o7"])

    def test_names_and_items_are_text_and_every_view_reads_well_in_light_and_dark(self) -> None:
        self.names = {"database": MARKUP, "container": "<b>é & %41"}
        self.path = f"/dbs/{MARKUP}/colls/{self.names['container']}"
        self.server.send("POST", "/dbs", {"id": MARKUP})
        self.server.send("POST", f"/dbs/{MARKUP}/colls", {"id": self.names["container"],
                                                          "partitionKey": {"paths": ["/t"], "version": 2}})
        item = {"id": MARKUP, "t": MARKUP + "\u202e", MARKUP: "</script><script>alert(1)</script>"}
        self.assertEqual(self.server.send("POST", f"{self.path}/docs", item, key_header(item["t"])).status, 201)
        self.server.query(self.path, f"SELECT {MARKUP}")
        self.visit()

        def check(selector: str) -> None:
            self.tab.says(selector, MARKUP)
            self.assertEqual(self.tab.run("all('img:not([src=\"icon.svg\"]), script').length"), 0)
            self.assertNotIn("\u202e", self.tab.run("document.body.innerText"))
            self.tab.until("all('[aria-busy=true]').length", 0)
            self.tab.call("Input.dispatchMouseEvent", type="mouseMoved", x=0, y=0)
            for scheme in ("dark", "light"):
                self.tab.set_scheme(scheme)
                red = self.tab.run("parseInt(getComputedStyle(document.body).backgroundColor.slice(4))")
                self.assertEqual(red < 128, scheme == "dark")
                self.assertGreaterEqual(self.tab.run(LEAST_CONTRAST), 4.5, (selector, scheme))

        self.tab.click(MARKUP, ".listed a")
        check(".item .CodeMirror")
        self.tab.click("Query")
        self.tab.click("Run")
        check("thead th")
        for view, selector in (("Partitions", ".largest a"), ("Traffic", ".subject a")):
            self.tab.click(view)
            check(selector)
        self.tab.click("Settings")
        self.tab.click("Save")
        self.tab.says(".notice", "Saved")
        check("h1")

        for theme in ("auto", "light"):
            self.tab.click(f"Theme: {theme}")
        self.tab.load()
        self.tab.until("getComputedStyle(document.documentElement).colorScheme", "dark")
        self.tab.click("Theme: dark")

    def test_a_key_of_ones_own_is_asked_for_and_a_lost_server_is_reported(self) -> None:
        tab = self.tab
        data = ("--data", str(self.folder / "data"))
        self.server = self.start(key=KEY, account=data)
        self.make_orders()
        self.visit(**FIRST)
        tab.enter("Master key", EMULATOR_KEY)
        tab.press("Enter")
        tab.says(".notice", "not this server's key")
        self.assertNotIn(self.names["database"], tab.run("document.querySelector('aside').innerText"))
        tab.enter("Master key", KEY)
        tab.press("Enter")
        typed = self.edit_item("Oslo", "Bergen")
        self.assertNotIn(KEY, urllib.parse.unquote(json.dumps(tab.seen("Network.requestWillBeSent"))))

        self.stop()
        tab.says("#banner", "does not answer")
        tab.click("Save")
        tab.says(".item .notice", "does not answer")
        self.server = self.start(key=KEY, account=data, port=urllib.parse.urlsplit(self.server.url).port)
        tab.shows("#banner .notice", [])
        tab.click("Save")
        tab.says(".notice", "Saved")
        self.assertEqual(self.stored("o0"), [json.loads(typed)])
        self.assertNotIn(KEY, tab.run("JSON.stringify([sessionStorage, localStorage, document.cookie, location])"))
        tab.load()
        tab.enter("Master key", KEY)
        tab.press("Enter")
        tab.shows(".item h2", ["o0"])

    def test_the_editor_takes_no_name_for_a_function_and_drops_no_comment(self) -> None:
        tab = self.tab
        self.make_orders([])
        self.visit()
        tab.says(".totals", "0 items")
        tab.press("2")
        tab.until("editor('Query')?.hasFocus()")
        for keys, end in ((["Enter"], "st\n"), (["Tab"], "STARTSWITH("), (["ArrowDown", "ArrowUp", "Enter"], "(")):
            tab.enter("Query", "SELECT ")
            tab.run("editor('Query').execCommand('goDocEnd')")
            tab.type("st" if end == "st\n" else "starts")
            tab.until("all('.CodeMirror-hint').length")
            for key in keys:
                tab.press(key)
            self.assertRegex(tab.run("editor('Query').getValue()"), f"(?i){re.escape(end)}$")

        # A key that follows a letter within one frame has the same effect.
        for code, end in ((13, "sta\n"), (9, "STARTSWITH(")):
            tab.enter("Query", "SELECT ")
            tab.run("editor('Query').execCommand('goDocEnd')")
            tab.type("st")
            tab.until("all('.CodeMirror-hint').length")
            text = tab.run(f"""const box = editor('Query');
                box.replaceSelection('a');
                box.getInputField().dispatchEvent(new KeyboardEvent('keydown', {{ keyCode: {code} }}));
                box.getValue()""")
            self.assertRegex(text, f"(?i){re.escape(end)}$")

        commented = "SELECT c.id -- Why\nFROM c"
        tab.enter("Query", commented)
        tab.click("Format")
        tab.says(".notice", "would drop its comments")
        self.assertEqual(tab.run("editor('Query').getValue()"), commented)
        tab.enter("Query", "select '--' from c")
        tab.click("Format")
        tab.until("editor('Query').getValue().startsWith('SELECT')")
        tab.run("document.activeElement.blur()")
        tab.press("Enter", control=True)
        tab.shows(".count", ["0 rows"])

    def test_rows_do_not_pass_for_those_of_another_query(self) -> None:
        tab = self.tab
        self.make_orders()
        self.server.query(self.path, "SELECT c.id FROM c")
        self.visit(view="query", query="SELECT c.user FROM c")
        tab.click("Run")
        tab.shows("thead th", ["user"])
        tab.shows(".results .tag", [])
        tab.enter("Query", "SELECT c.tenant FROM c")
        tab.shows(".results .tag", ["of an earlier query"])
        tab.click("Traffic")
        tab.click("SELECT c.id FROM c")
        tab.until("editor('Query')?.getValue()", "SELECT c.id FROM c")
        self.assertEqual(tab.run("all('.results :is(table, button)').length"), 0)

    def test_a_narrow_window_has_room_for_rows_and_overprints_nothing(self) -> None:
        tab = self.tab
        self.make_orders()
        self.server.query(self.path, "SELECT c.id FROM c")
        for width in (1000, 480):
            tab.visit(self.server.url, self.names | {"view": "traffic"}, (width, 800))
            tab.says(".totals", "for fan-outs")
            self.assertFalse(tab.run("""const boxes = all('.toolbar > :not(.totals), .totals').map((each) => {
                    const range = new Range();
                    range.selectNodeContents(each);
                    return range.getBoundingClientRect();
                });
                boxes.some((a, i) => boxes.slice(0, i).some((b) =>
                    a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom))"""))
        tab.click("Query")
        tab.click("Run")
        self.assertGreater(tab.until("all('tbody tr').length && all('.result')[0].clientHeight / "
                                     "all('tbody tr')[0].offsetHeight"), 10)
        self.assertEqual(tab.run("document.documentElement.scrollWidth"), 480)

    def test_a_container_named_with_dots_is_deleted_and_a_dialog_does_not_outlast_its_place(self) -> None:
        tab = self.tab
        self.make_orders([])
        for name in (".", ".."):
            self.server.send("POST", self.path[:-2], {"id": name, "partitionKey": {"paths": ["/id"]}})
        self.visit(view="settings")
        tab.click("..")
        tab.says("h1", "..")
        tab.click("Delete container")
        tab.says("dialog h2", "..")
        tab.run("history.back()")
        tab.until("document.querySelector('dialog') === null")
        for name in (".", ".."):
            self.visit(container=name, view="settings")
            tab.click("Delete container")
            tab.enter("Name", name)
            tab.click("Delete")
            tab.says("h2", "Containers")
        self.assertEqual([each["id"] for each in self.ask("account")["databases"][0]["containers"]], ["c"])
