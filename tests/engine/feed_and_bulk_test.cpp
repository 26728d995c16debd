#include <algorithm>
#include <fstream>
#include <random>
#include <set>
#include <tuple>

#include "engine/internal.h"
#include "engine/shop.h"

using namespace orrery;
using namespace orrery::testing;
using namespace std::chrono_literals;

namespace {

using Start = ChangeFeedOptions::Start;
constexpr auto all_versions = ChangeFeedOptions::Mode::AllVersionsAndDeletes;

/// Reads page after page until there is nothing new, and leaves `options` ready for more.
std::vector<Json> drain(const Container& container, ChangeFeedOptions& options) {
    std::vector<Json> changes;
    while (true) {
        const ChangeFeedPage page = container.read_changes(options);
        options.continuation = page.continuation;
        if (page.changes.empty()) return changes;
        changes.insert(changes.end(), page.changes.begin(), page.changes.end());
    }
}

Strings drain_ids(const Container& container, ChangeFeedOptions& options) {
    Strings ids;
    for (const Json& change : drain(container, options)) ids.push_back(change["id"].as_string());
    return ids;
}

Strings changed_ids(const Container& container, ChangeFeedOptions options = {}) {
    return drain_ids(container, options);
}

LoadCallbacks collect_into(Strings& skipped) {
    return {.on_skipped = [&skipped](const Error& error) { skipped.push_back(error.message()); }};
}

}  // namespace

TEST_CASE("the feed has each live item once, in the order of last writes") {
    Shop shop;
    const Container c = shop.container({.default_ttl = -1});
    for (const char* id : {"1", "2", "3", "4"}) c.create_item(item(id, id));
    c.create_item(item("brief", "a", R"("ttl":5)"));
    ChangeFeedOptions from_now{.start = Start::Now};
    ChangeFeedOptions from_later{.start = Start::Time, .start_time = shop.now.load() + 20s};
    CHECK(drain(c, from_now).empty());
    CHECK(drain(c, from_later).empty());

    shop.wait(10s);
    c.upsert_item(item("1", "1"));
    c.delete_item("3", {"3"});
    CHECK(changed_ids(c, {.page_size = 1}) == Strings{"2", "4", "1"});
    CHECK(changed_ids(c, {.start = Start::Time, .start_time = shop.now}) == Strings{"1"});
    CHECK(changed_ids(c, {.partition_key = {"4"}}) == Strings{"4"});
    CHECK(drain_ids(c, from_now) == Strings{"1"});
    CHECK(drain(c, from_later).empty());
    shop.wait(10s);
    c.create_item(item("5"));
    CHECK(drain_ids(c, from_later) == Strings{"5"});

    const ChangeFeedPage page = c.read_changes({.page_size = 1});
    CHECK(page.changes.at(0)["_lsn"].text() == page.continuation);
    for (const char* token : {"x", "1:Z", "1.00", "1@", "-1", "9999999999999999"}) {
        CHECK_REFUSED(c.read_changes({.continuation = token}), BadRequest, "continuation");
    }
}

TEST_CASE("a continuation holds inside an import, across writes and splits, for each part of the range") {
    Shop shop;
    const Container c = shop.container({.partition_key = {"/k", "/id"}});
    import_text(c, numbered_items(1000, 10));
    CHECK(changed_ids(c, {.partition_key = {"3"}, .page_size = 7}).size() == 100);

    const ChangeFeedPage first = c.read_changes({.page_size = 300});
    std::multiset<std::string> seen;
    for (const Json& change : first.changes) seen.insert(change["id"].as_string());
    REQUIRE(seen.size() == 300);
    const std::string rewritten = c.upsert_item(first.changes.at(5).text()).json()["id"].as_string();
    c.create_item(item("new", "3"));
    c.set_throughput({30'000});

    for (const PhysicalPartition& child : c.partitions()) {
        const Strings ids = changed_ids(c, {.continuation = first.continuation, .range = child.range, .page_size = 90});
        seen.insert(ids.begin(), ids.end());
    }
    CHECK(seen.size() == 1002);
    CHECK(std::set(seen.begin(), seen.end()).size() == 1001);
    CHECK(seen.count(rewritten) == 2);
}

TEST_CASE("all versions and deletes are kept for the retention") {
    Shop shop;
    const Container c = shop.container({.default_ttl = -1, .change_feed_retention = 1min});
    ChangeFeedOptions options{.mode = all_versions, .start = Start::Now, .page_size = 1};
    CHECK(drain(c, options).empty());
    const ChangeFeedOptions from_the_start = options;

    using enum BatchOperation::Kind;
    c.execute_batch({"a"}, {{.kind = Create, .item = item("1", "a", R"("n":1)")},
                            {.kind = Replace, .item = item("1", "a", R"("n":2)")},
                            {.kind = Delete, .id = "1"}})
        .throw_if_failed();
    c.create_item(item("2", "b", R"("ttl":30)"));
    shop.wait(30s);
    const std::vector<Json> changes = drain(c, options);
    Strings operations;
    for (const Json& change : changes) operations.push_back(change["metadata"]["operationType"].as_string());
    REQUIRE(operations == Strings{"create", "replace", "delete", "create", "delete"});
    CHECK(changes[0]["current"]["n"] == 1);
    CHECK(changes[0]["metadata"]["lsn"] == changes[2]["metadata"]["lsn"]);
    CHECK(changes[2]["previous"]["n"] == 2);
    CHECK(changes[2]["metadata"]["partitionKey"] == Json::parse(R"({"k":"a"})"));
    CHECK_FALSE(changes[2]["metadata"]["timeToLiveExpired"].is_defined());
    CHECK(changes[4]["metadata"]["timeToLiveExpired"] == true);
    CHECK(changes[4]["metadata"]["crts"] == Shop::opening_time + 30);

    ChangeFeedOptions one_key = from_the_start;
    one_key.partition_key = {"b"};
    CHECK(drain(c, one_key).size() == 2);
    shop.wait(31s);
    CHECK_REFUSED(c.read_changes(from_the_start), BadRequest, "retention");
    CHECK(drain(c, options).empty());
    CHECK_REFUSED(c.read_changes({.mode = all_versions}), BadRequest, "only from now");
}

TEST_CASE("there is no history from before it was asked for") {
    Shop shop;
    const Container c = shop.container();
    const ChangeFeedOptions early{.mode = all_versions, .continuation = c.read_changes().continuation};
    CHECK_REFUSED(c.read_changes(early), BadRequest, "only the latest version");
    c.create_item(item("1"));
    ContainerProperties properties = c.properties();
    properties.change_feed_retention = 5min;
    c.replace(properties);
    CHECK_REFUSED(c.read_changes(early), BadRequest, "missed");
}

TEST_CASE("an import stores the items of all its sources") {
    Shop shop;
    const Container c = shop.container({.partition_key = {"/k", "/id"}});
    const TemporaryFolder folder;
    std::ofstream(folder / "array.json") << R"([{"k": "a"}, {"k": "a"}, {"id": "x", "k": "a", "_etag": "old"}])";
    std::istringstream empty;
    std::istringstream lines(numbered_items(500, 7));
    LoadProgress last;
    const LoadResult result =
        c.import_items({{folder / "array.json"}, {"empty", &empty}, {"lines", &lines}},
                       {.callbacks = {.on_progress = [&](const LoadProgress& now) { last = now; }}});
    CHECK(result.created == 503);
    CHECK(last.items_read == 503);
    CHECK(last.items_stored == 503);
    CHECK(last.bytes_read == lines.str().size() + std::filesystem::file_size(folder / "array.json"));
    CHECK(read(c, "x", {"a", "x"})["_etag"] != "old");
    CHECK(read(c, "499", {"2", "499"}).is_defined());
    CHECK_REFUSED(c.import_items({{folder / "none.json"}}), NotFound, "none.json");
    CHECK_REFUSED(c.import_items({{folder.path()}}), Conflict, "array.json:1");
}

TEST_CASE("a failed import names the first bad item, and stores nothing") {
    Shop shop;
    const Container c = shop.container();
    const std::string good = numbered_items(30'000, 100);
    CHECK_REFUSED(import_text(c, good + R"({"id": 1})" + "\n" + good + "{oops}"), BadRequest,
                  "in.json:30001: the item's id");
    CHECK(c.usage().items == 0);
    if (!shop.store->has_global_transactions()) return;
    CHECK_REFUSED(import_text(c, good + good), Conflict, "in.json:30001: Resource with specified ID");
    CHECK(c.usage().items == 0);
}

TEST_CASE("an import can skip bad items") {
    Shop shop;
    const Container c = shop.container({.default_ttl = -1});
    c.create_item(item("taken"));
    Strings skipped;
    const std::string text = fmt::format("{}\n{{\"id\":}}\n{}\n{}\n{}\n{}\n", item("1", "a", R"("n":1)"), item(""),
                                         item("1", "a", R"("n":2)"), item("2", "a", R"("ttl":0)"), item("taken"));
    const LoadResult result = import_text(c, text, {.skip_errors = true, .callbacks = collect_into(skipped)});
    CHECK(result.created == 1);
    CHECK(result.skipped == 5);
    for (std::string& message : skipped) message.resize(message.find(' '));
    CHECK(skipped == Strings{"in.json:2:", "in.json:3:", "in.json:4:", "in.json:5:", "in.json:6:"});
    CHECK(read(c, "1")["n"] == 1);
}

TEST_CASE("an import has the outcome of writing its items one after another") {
    Shop shop;
    const auto unique_keys = GENERATE(std::vector<Strings>{}, std::vector<Strings>{{"/u"}});
    const bool upsert = GENERATE(false, true);
    const Container imported = shop.container({.id = "imported", .unique_keys = unique_keys});
    const Container written = shop.container({.id = "written", .unique_keys = unique_keys});
    std::minstd_rand random(7);
    for (int round = 0; round < 3; ++round) {
        std::string text;
        std::uint64_t refused = 0;
        for (int i = 0; i < 150; ++i) {
            const std::string id = std::to_string(random() % 60);
            const std::string key = std::to_string(random() % 4);
            const std::string next = item(id, key, fmt::format(R"("u":{},"n":{})", random() % 60, i));
            text += next;
            try {
                upsert ? written.upsert_item(next) : written.create_item(next);
            } catch (const Error&) {
                ++refused;
            }
        }
        CHECK(import_text(imported, text, {.upsert = upsert, .skip_errors = true}).skipped == refused);
        const char* const all = "SELECT c.id, c.k, c.u, c.n FROM c";
        CHECK(imported.query(all).to_vector() == written.query(all).to_vector());
        CHECK(changed_ids(imported, {.page_size = 11}).size() == written.usage().items);
    }
}

TEST_CASE("a copy changes the key, and a dry run lists the collisions") {
    Shop shop;
    const Container source = shop.container({.default_ttl = -1});
    import_text(source, item("1", "a", R"("g":1,"u":1)") + item("1", "b", R"("g":1,"u":2)") +
                            item("2", "a", R"("g":2,"u":1)") + item("3", "a", R"("g":2,"u":1)") +
                            item("4", "a", R"("g":3,"ttl":1)"));
    shop.wait(1s);
    const Container target = shop.container({.id = "target", .partition_key = {"/g"}, .unique_keys = {{"/u"}}});

    Strings skipped;
    CHECK(source.copy_to(target, {.dry_run = true, .callbacks = collect_into(skipped)}).created == 2);
    std::sort(skipped.begin(), skipped.end());
    REQUIRE(skipped.size() == 2);
    CHECK(skipped[0].starts_with(R"(item "1" from [)"));
    CHECK(skipped[1].starts_with(R"(item "3" from ["a"]: )"));
    CHECK(target.usage().items == 0);

    CHECK_REFUSED(source.copy_to(target), Conflict, "already exists");
    CHECK(source.copy_to(target, {.skip_errors = true}).skipped == 2);
    CHECK(read(target, "2", {2})["k"] == "a");
    CHECK(target.usage().items == 2);
}

TEST_CASE("an interrupted copy between accounts is finished by running it again") {
    Shop shop;
    const Container source =
        Account::in_memory().create_database("d").create_container({.id = "c", .partition_key = {"/k"}});
    import_text(source, numbered_items(12, 3, R"("s":")" + std::string(1 << 20, 'x') + '"'));
    const Container target = shop.container({.partition_key = {"/id"}});
    const auto interrupt = [&](const LoadProgress& progress) {
        if (progress.items_stored > 0) throw Error(Status::Cancelled, "stopped");
    };
    CHECK_REFUSED(source.copy_to(target, {.callbacks = {.on_progress = interrupt}}), Cancelled, "stopped");
    const std::uint64_t kept = target.usage().items;
    CHECK(kept > 0);
    CHECK(kept < 12);

    const Json copied = target.read_changes({.page_size = 1}).changes.at(0);
    source.upsert_item(item(copied["id"].as_string(), copied["k"].as_string(), R"("changed":true)"));
    const LoadResult rest = source.copy_to(target);
    CHECK(rest.created == 12 - kept);
    CHECK(rest.replaced == 1);
    CHECK(rest.unchanged == kept - 1);
    CHECK(target.usage().bytes == source.usage().bytes);
}

TEST_CASE("a copy expires when its source does") {
    Shop shop;
    const Container source = shop.container({.default_ttl = 10});
    const Container target = shop.container({.id = "target", .partition_key = {"/id"}, .default_ttl = 10});
    import_text(source, item("plain") + item("own", "a", R"("ttl":20)") + item("renewed"));
    shop.wait(6s);
    CHECK(source.copy_to(target).warnings == Strings{});
    CHECK(read(target, "plain", {"plain"})["_ts"] == Shop::opening_time);
    CHECK(changed_ids(target, {.start = Start::Time, .start_time = shop.now.load()}).size() == 3);

    source.upsert_item(item("renewed"));
    CHECK(source.copy_to(target).replaced == 1);
    CHECK(shop.account.verify().problems == Strings{});
    for (const auto& [step, left] : {std::pair{3s, 3U}, {1s, 2U}, {5s, 2U}, {1s, 1U}, {3s, 1U}, {1s, 0U}}) {
        shop.wait(step);
        CHECK(source.usage().items == left);
        CHECK(target.usage().items == left);
    }
}

TEST_CASE("under another default time to live, a copy counts from its source's last write, and warns") {
    Shop shop;
    const Container source = shop.container();
    const Container target = shop.container({.id = "target", .default_ttl = 10});
    source.create_item(item("old"));
    shop.wait(10s);
    source.create_item(item("new"));
    CHECK(source.copy_to(target).warnings.at(0).find("time to live") != std::string::npos);
    CHECK(changed_ids(target) == Strings{"new"});
}

TEST_CASE("a copy brings earlier copies up to date, and keeps what was written at the destination since") {
    Shop shop;
    const auto pause = GENERATE(0s, 1s);
    const Container source = shop.container();
    const Container target = shop.container({.id = "target", .partition_key = {"/id"}});
    import_text(source, item("same") + item("stale") + item("edited") + item("overtaken"));
    source.copy_to(target);
    target.upsert_item(item("overtaken", "a", R"("by":"target")"));
    shop.wait(pause);
    for (const char* id : {"stale", "overtaken"}) source.upsert_item(item(id, "a", R"("by":"source")"));
    target.upsert_item(item("edited", "a", R"("by":"target")"));
    shop.wait(5s);

    // Within one second, nothing shows which side wrote "overtaken" last.
    const std::size_t kept = pause == 0s ? 2 : 1;
    for (const bool dry_run : {true, false}) {
        Strings reports;
        const LoadResult result = source.copy_to(
            target, {.dry_run = dry_run,
                     .callbacks = {.on_kept = [&](const Error& error) { reports.push_back(error.message()); }}});
        CHECK(std::tuple(result.unchanged, result.replaced, result.kept, result.skipped) ==
              std::tuple(1U, 3 - kept, kept, 0U));
        REQUIRE(reports.size() == kept);
        CHECK(std::ranges::min(reports).starts_with(R"(item "edited" from ["a"])"));
    }
    CHECK(read(target, "stale", {"stale"})["by"] == "source");
    CHECK(read(target, "edited", {"edited"})["by"] == "target");
    CHECK(read(target, "overtaken", {"overtaken"})["by"] == (pause == 0s ? "target" : "source"));
    CHECK(source.copy_to(target).kept == kept);
}

TEST_CASE("a destination without items gets the scripts that it lacks") {
    Shop shop;
    const Container source = shop.container();
    const Container target = shop.container({.id = "target"});
    using enum ResourceKind;
    const engine::Resource from(source);
    const engine::Resource to(target);
    const auto script = [](const char* body) { return Json::object({{"id", "s"}, {"body", body}}); };
    for (const auto kind : {StoredProcedure, Trigger, UserDefinedFunction}) from.create_child(kind, script("source"));
    to.create_child(UserDefinedFunction, script("own"));
    source.create_item(item("1"));

    CHECK(source.copy_to(target, {.dry_run = true}).scripts == 2);
    CHECK(to.children(Trigger).empty());
    CHECK(source.copy_to(target).scripts == 2);
    const Json copied = to.child(StoredProcedure, "s").body();
    CHECK(without_system_properties(copied) == script("source"));
    CHECK(copied["_self"].as_string().starts_with(to.body()["_self"].as_string()));
    CHECK(to.child(UserDefinedFunction, "s").body()["body"] == "own");

    to.delete_child(Trigger, "s", {});
    CHECK(source.copy_to(target).warnings.at(0).find("not copied") != std::string::npos);
    CHECK(to.children(Trigger).empty());
}
