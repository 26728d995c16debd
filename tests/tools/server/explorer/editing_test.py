"""No edit in the page loses the user's typing or another writer's data."""

import json
import urllib.parse
from typing import Any

from explorer_case import ORDERS
from page_case import FIRST, PageCase


class ItemsTest(PageCase):
    def test_a_second_click_on_save_overwrites_nothing(self) -> None:
        tab = self.tab
        self.make_orders()
        self.visit(**FIRST)
        self.edit_item("Oslo", "Bergen")
        theirs = ORDERS[0] | {"by": "another"}
        self.upsert(theirs)
        place = tab.click("Save")
        tab.says(".notice", "has changed since you opened it")
        self.assertEqual(tab.run(f"document.elementFromPoint(...{place}).textContent"), "Save")
        tab.click_at(place, count=2)
        tab.says(".notice", "has changed since you opened it")
        self.assertEqual(self.stored("o0"), [theirs])

    def test_another_id_keeps_the_original_and_rounding_is_asked_for(self) -> None:
        tab = self.tab
        self.make_orders()
        self.visit(**FIRST)
        self.edit_item('"o0"', '"copy"')
        self.edit_item('"receipt": 0', f'"receipt": {2 ** 64}')
        tab.click("Save")
        tab.click("Save as a new item")
        tab.says(".notice", f"{2 ** 64} would be stored as 1.8446744073709552e+19")
        self.assertEqual(self.stored("copy"), [])
        tab.click("Save it rounded")
        tab.says(".notice", "Saved")
        self.assertEqual((self.stored("o0"), len(self.stored("copy"))), ([ORDERS[0]], 1))

    def test_a_draft_from_before_a_restart_conflicts_though_the_etag_is_the_same(self) -> None:
        def create(item: Any) -> str:
            self.names = {"database": "d", "container": "c"}
            self.path = "/dbs/d/colls/c"
            self.server.send("POST", "/dbs", {"id": "d"})
            self.server.send("POST", "/dbs/d/colls", {"id": "c", "partitionKey": {"paths": ["/tenant", "/user"]}})
            self.upsert(item)
            return str(self.ask("item", id="o0", key=['"t0"', '"u0"'])["etag"])

        etag = create(ORDERS[0])
        self.visit(**FIRST)
        self.edit_item("Oslo", "Bergen")
        self.stop()
        self.server = self.start(port=urllib.parse.urlsplit(self.server.url).port)
        theirs = ORDERS[0] | {"receipt": 9}
        self.assertEqual(create(theirs), etag)
        self.tab.load()
        self.tab.click("Save")
        self.tab.until("JSON.parse(editor('Stored version')?.getValue() ?? 0)", theirs)
        self.assertEqual(self.stored("o0"), [theirs])

    def test_drafts_are_marked_kept_apart_and_not_dropped_unasked(self) -> None:
        tab = self.tab
        self.make_orders()
        self.visit(key='["t0","u0"]', **FIRST)
        self.edit_item("Oslo", "Bergen")
        tab.click("New item", "button")
        typed = self.edit_item('"user": "u0"\n', '"user": "u0", "mine": 1\n')
        tab.shows(".listed b:has(.tag)", ["New itemunsaved", "o0unsaved"])
        tab.click("u1")
        tab.shows(".listed .tag", [])
        tab.click("New item", "button")
        tab.until("JSON.parse(editor('Item')?.getValue() ?? '{}').user", "u1")

        tab.click("u0")
        tab.click("New itemunsaved")
        tab.click("Discard")
        tab.click("Cancel")
        tab.load()
        self.assertEqual(len(tab.seen("Page.javascriptDialogOpening")), 1)
        tab.until("editor('Item')?.getValue()", typed)
        tab.click("Discard")
        tab.click("Discard", "dialog button")
        tab.shows(".listed b:has(.tag)", ["o0unsaved"])

    def test_the_list_and_the_open_item_follow_a_write_of_the_same_size(self) -> None:
        tab = self.tab
        self.make_orders(ORDERS[:2])
        self.visit(**FIRST)
        for city in ("Oslo", "Rome", "Bern"):
            self.upsert(ORDERS[0] | {"address": {"city": city}})
            tab.says(".listed code", city)
            tab.says(".item .CodeMirror", city)

        tab.click("Delete")
        self.upsert(ORDERS[0])
        tab.click("Delete", "dialog button")
        tab.says(".item .notice", "It has not been deleted")
        self.assertEqual(self.stored("o0"), [ORDERS[0]])
        tab.click("Delete it anyway")
        tab.click("Delete", "dialog button")
        tab.shows(".listed b", ["o1"])
        self.assertTrue(tab.run("document.activeElement.matches('.listed a')"))

    def test_an_item_cannot_be_acted_on_while_another_loads(self) -> None:
        tab = self.tab
        self.make_orders(ORDERS[:2])
        self.visit(**FIRST)
        place = tab.click("Delete")
        tab.click("Cancel")
        with tab.holding("*/api/item") as held:
            tab.click("o1")
            while json.loads(held()["request"]["postData"])["id"] != "o1":
                pass
            tab.click_at(place)
            self.assertEqual(tab.run("document.querySelectorAll('dialog[open]').length"), 0)
        tab.shows(".item h2", ["o1"])


class SettingsTest(PageCase):
    def change(self, **members: Any) -> None:
        self.assertEqual(self.server.send("PUT", self.path, self.definition() | members).status, 200)

    def definition(self) -> Any:
        return self.ask("container")["definition"]

    def test_typing_outlasts_a_visit_elsewhere_and_overwrites_nothing_unasked(self) -> None:
        tab = self.tab
        self.make_orders([], defaultTtl=1000)
        self.server.send("POST", self.path[:-2], {"id": "other", "partitionKey": {"paths": ["/id"]}})
        self.visit(view="settings")
        tab.enter("Seconds to live", "5000")
        tab.click("other")
        tab.shows("main > header .paths code", ["/id"])
        tab.click("c")
        tab.until("all('input', 'Seconds to live')[0]?.value", "5000")

        self.change(defaultTtl=2000, orrery={"throttle": True})
        tab.click("Save")
        tab.says(".notice", "Time to live is now 2000")
        self.assertEqual(self.definition()["defaultTtl"], 2000)
        tab.click("Overwrite them")
        tab.says(".notice", "Saved")
        self.assertEqual((self.definition()["defaultTtl"], self.definition()["orrery"]["throttle"]), (5000, True))

        tab.enter("Policies", '{"defaultTtl": 7}')
        tab.click("Save")
        tab.says(".notice.bad", "defaultTtl is not set among the policies")

    def test_a_time_to_live_that_lets_items_expire_sooner_is_confirmed(self) -> None:
        tab = self.tab
        self.make_orders([])
        self.visit(view="settings")
        tab.enter("Time to live", "on")
        for before, seconds, title in ((None, 900, "Turn on"), (900, 800, "Shorten")):
            tab.enter("Seconds to live", str(seconds))
            tab.press("Enter")
            tab.says("dialog h2", title)
            tab.says("dialog p", f"older than {seconds} seconds will expire")
            tab.press("Enter")
            tab.until("document.querySelector('dialog') === null")
            self.assertEqual(self.definition().get("defaultTtl"), before)
            tab.click("Save")
            tab.click("Let them expire")
            tab.says(".notice", "Saved")
            self.assertEqual(self.definition()["defaultTtl"], seconds)
