// The work that a change or a write leaves for later: it survives its process, and nobody sees that it is unfinished.

#include <future>
#include <thread>

#include "engine/internal.h"
#include "shop.h"
#include "store/format/scan.h"
#include "support/watched_store.h"

namespace orrery::testing {
namespace {

using namespace std::chrono_literals;

/// A store without global transactions that several processes share, and their clock.
struct SharedStore {
    /// A process, whose transactions can be made to fail.
    struct Process {
        /// Lets `count` more transactions commit.
        void die_after(int count) const {
            store->before_transaction = [left = std::make_shared<std::atomic<int>>(count)] {
                if (--*left < 0) throw Error(Status::ServiceUnavailable, "the store is out of reach");
            };
        }
        Container container(std::string_view id = "c") const { return account.database("d").container(id); }

        std::shared_ptr<WatchedStore> store;
        Account account;
    };

    SharedStore() { start().account.create_database("d"); }

    Process start() {
        const auto watched = std::make_shared<WatchedStore>(store);
        return {watched, Account(watched, {.clock = [this] {
                                     return std::chrono::system_clock::time_point(std::chrono::seconds(now.load()));
                                 }})};
    }

    void create(ContainerProperties properties, const std::string& items) {
        properties.id = "c";
        properties.partition_key = {"/k"};
        import_text(start().account.database("d").create_container(properties), items);
    }

    /// Changes the container in a process that dies after `transactions`, the first of which is the change itself.
    void change_and_die(int transactions, const std::function<void(ContainerProperties&)>& edit) {
        const Process process = start();
        ContainerProperties properties = process.container().properties();
        edit(properties);
        process.die_after(transactions);
        process.container().replace(properties);
    }

    std::size_t entries(KeySpace space) const {
        return store::count_entries(*store->snapshot(), space, {{'\0'}, "\xFF"});
    }
    bool has_unfinished_work() const {
        return store::count_entries(*store->snapshot(), KeySpace::Catalog, store::KeyRange::under("u")) > 0;
    }

    /// Starts a process that writes something unrelated, and leaves it running until it has finished the work.
    void let_another_finish() {
        const Process process = start();
        process.account.create_database("other");
        for (int i = 0; i < 6000 && has_unfinished_work(); ++i) std::this_thread::sleep_for(10ms);
        REQUIRE_FALSE(has_unfinished_work());
        CHECK(process.account.verify().problems == Strings{});
    }

    const std::shared_ptr<ItemStore> store = std::make_shared<PartitionedStore>();
    std::atomic<std::int64_t> now = Shop::opening_time;
};

/// Checks that every way of reading finds `count` items.
void check_visible(const Container& container, std::size_t count) {
    CHECK(container.query("SELECT c.id FROM c").to_vector().size() == count);
    CHECK(container.usage().items == count);
    CHECK(container.read_changes({.page_size = 10'000}).changes.size() == count);
    const Container copy =
        Account::in_memory().create_database("d").create_container({.id = "c", .partition_key = {"/k"}});
    const LoadResult copied = container.copy_to(copy);
    CHECK(copied.created == count);
}

TEST_CASE_METHOD(SharedStore, "an interrupted change of defaultTtl keeps what it should, and revives nothing") {
    create({.default_ttl = 100}, numbered_items(1100, 50) + item("gone", "a", R"("ttl":5)"));
    now += 10;
    const auto ttl = GENERATE(std::optional<std::int32_t>(), std::optional(1000));
    change_and_die(ttl ? 1 : 18, [&](ContainerProperties& properties) { properties.default_ttl = ttl; });
    REQUIRE(has_unfinished_work());
    now += 200;
    {
        const Process reader = start();
        std::atomic<int> writes = 0;
        reader.store->before_transaction = [&] { ++writes; };
        const Container c = reader.container();
        check_visible(c, 1100);
        int found = 0;
        for (int i = 0; i < 1100; ++i) found += c.read_item(std::to_string(i), {std::to_string(i % 50)}) ? 1 : 0;
        CHECK(found == 1100);
        CHECK_FALSE(c.read_item("gone", {"a"}));
        CHECK(reader.account.verify().problems == Strings{});
        CHECK(writes == 0);
    }
    let_another_finish();
    check_visible(start().container(), 1100);
    CHECK(entries(KeySpace::Items) == 1100);
    CHECK(entries(KeySpace::Expiry) == (ttl ? 1100 : 0));
}

TEST_CASE_METHOD(SharedStore, "writers and purges go by the new defaultTtl before the rows do") {
    create({.unique_keys = {{"/u"}}, .default_ttl = 100, .change_feed_retention = 60min},
           item("1", "a", R"("u":1)") + item("2", "a", R"("u":2)") + item("3", "a", R"("u":3)"));
    change_and_die(1, [](ContainerProperties& properties) { properties.default_ttl = GENERATE(-1, 1000); });
    now += 200;
    const Container c = start().container();
    ChangeFeedOptions feed{.mode = ChangeFeedOptions::Mode::AllVersionsAndDeletes};
    feed.start = ChangeFeedOptions::Start::Now;
    feed.continuation = c.read_changes(feed).continuation;
    CHECK_REFUSED(c.create_item(item("1")), Conflict, "");
    CHECK_REFUSED(c.create_item(item("4", "a", R"("u":2)")), Conflict, "unique");
    c.delete_item("3", {"a"});
    CHECK(c.purge_expired() == 0);
    CHECK_FALSE(has_unfinished_work());
    check_visible(c, 2);
    const std::vector<Json> changes = c.read_changes(feed).changes;
    REQUIRE(changes.size() == 1);
    CHECK(changes[0]["metadata"]["timeToLiveExpired"] != true);
}

TEST_CASE_METHOD(SharedStore, "what an interrupted change of defaultTtl has ended stays gone after the next change") {
    create({}, numbered_items(100, 10) + item("kept", "a", R"("ttl":-1)"));
    change_and_die(1, [](ContainerProperties& properties) { properties.default_ttl = 10; });
    check_visible(start().container(), 101);
    now += 10;
    const Container c = start().container();
    check_visible(c, 1);
    ContainerProperties properties = c.properties();
    properties.default_ttl.reset();
    c.replace(properties);
    CHECK_FALSE(has_unfinished_work());
    check_visible(c, 1);
    CHECK(entries(KeySpace::Items) == 1);
}

TEST_CASE_METHOD(SharedStore, "an interrupted drop is no damage, and another process finishes it") {
    create({.unique_keys = {{"/id"}}, .default_ttl = 100, .change_feed_retention = 1min}, numbered_items(1100, 2));
    {
        const Process process = start();
        const bool drops_database = GENERATE(false, true);
        process.die_after(drops_database ? 1 : 4);
        drops_database ? process.account.drop_database("d") : process.account.database("d").drop_container("c");
    }
    REQUIRE(entries(KeySpace::History) == 1100);
    CHECK(start().account.verify().problems == Strings{});
    let_another_finish();
    for (std::size_t space = 1; space < key_space_count; ++space) CHECK(entries(static_cast<KeySpace>(space)) == 0);
}

TEST_CASE_METHOD(SharedStore, "an interrupted erasing of history is finished, and spares later history") {
    create({.change_feed_retention = 1min}, numbered_items(1100, 2));
    change_and_die(2, [](ContainerProperties& properties) { properties.change_feed_retention = 0min; });
    REQUIRE(entries(KeySpace::History) == 100);
    if (GENERATE(false, true)) let_another_finish();
    {
        const Container c = start().container();
        ContainerProperties properties = c.properties();
        properties.change_feed_retention = 1min;
        c.replace(properties);
        c.create_item(item("new"));
    }
    CHECK(entries(KeySpace::History) == 1);
}

TEST_CASE("writes go on while a partition is measured, and a split that was given up is made later") {
    const std::shared_ptr<ItemStore> store =
        GENERATE(false, true) ? std::make_shared<PartitionedStore>() : make_store("memory");
    {
        const auto watched = std::make_shared<WatchedStore>(store);
        std::promise<void> measuring;
        std::promise<void> give_up;
        std::once_flag first;
        // A write scans only within its transaction, so this holds up nothing but the measuring.
        watched->before_scan = [&, signal = give_up.get_future().share()](KeySpace space) {
            if (space != KeySpace::Items) return;
            std::call_once(first, [&] { measuring.set_value(); });
            signal.wait();
            throw Error(Status::ServiceUnavailable, "the store is out of reach");
        };
        const Container c = Account(watched).create_database("d").create_container(
            {.id = "c", .partition_key = {"/k"}, .max_physical_partition_bytes = 200});
        for (int i = 0; i < 20; ++i) c.create_item(item("1", std::to_string(i)));
        measuring.get_future().wait();
        for (int i = 20; i < 40; ++i) c.create_item(item("1", std::to_string(i)));
        CHECK(engine::read_metadata(c).partitions.size() == 1);
        give_up.set_value();
    }
    const Container c = Account(store).database("d").container("c");
    REQUIRE(engine::read_metadata(c).partitions.size() == 1);
    CHECK(c.partitions().size() >= 4);
    for (const PhysicalPartition& partition : c.partitions()) CHECK(c.usage(partition.range).bytes <= 200);
}

TEST_CASE("a partition splits without anybody asking for the partitions") {
    const Shop shop;
    const Container c = shop.container({.max_physical_partition_bytes = 200});
    for (int i = 0; i < 20; ++i) c.create_item(item("1", std::to_string(i)));
    for (int i = 0; i < 6000 && engine::read_metadata(c).partitions.size() == 1; ++i) std::this_thread::sleep_for(10ms);
    CHECK(engine::read_metadata(c).partitions.size() > 1);
}

TEST_CASE("work on one container does not read its siblings") {
    const auto store = std::make_shared<WatchedStore>(make_store("memory"));
    const Account account(store);
    const Database database = account.create_database("d", Throughput{400});
    const auto create = [&](const std::string& id, std::optional<Throughput> throughput) {
        return database.create_container({.id = id, .partition_key = {"/k"}}, {.throughput = throughput});
    };
    create("first", {});
    for (int i = 0; i < 1000; ++i) create("tenant" + std::to_string(i), Throughput{400});

    store->entries_read = 0;
    const Container c = create("Tenant500", {});
    CHECK(c.warnings().size() == 1);
    database.set_throughput({30'000});
    CHECK(c.partitions().size() == 3);
    const engine::Resource parent = engine::Resource(account).child(ResourceKind::Database, "d");
    CHECK(parent.child(ResourceKind::Container, c.properties().definition["_rid"].as_string()).id() == c.id());
    CHECK(parent.children(ResourceKind::Container, "tenant500", 2).back().id() == "tenant502");
    CHECK(engine::Resource::with_throughput(account, 502, 2).front().id() == "tenant500");
    CHECK(store->entries_read < 100);
}

TEST_CASE("every name that differs only in case is found") {
    const Database database = Account::in_memory().create_database("d");
    std::string long_start;
    for (int i = 0; i < 130; ++i) long_start += "é";
    const std::string start = GENERATE_COPY(std::string(), long_start);
    Strings endings{""};
    for (std::size_t i = 0; endings[i].size() < 3; ++i) {
        for (const char next : std::string_view("aAB_b")) endings.push_back(endings[i] + next);
    }
    endings.erase(endings.begin());
    for (const std::string& ending : endings)
        database.create_container({.id = start + ending, .partition_key = {"/k"}});
    for (const std::string& ending : endings) {
        const auto letters = ending.size() - static_cast<std::size_t>(std::ranges::count(ending, '_'));
        CHECK(database.container(start + ending).warnings().size() == (std::size_t{1} << letters) - 1);
    }
}

}  // namespace
}  // namespace orrery::testing
