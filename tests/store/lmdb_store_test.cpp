// What the durable backend adds to the contract. Kills, full disks and permissions are in tests/store/reliability.

#include <fmt/core.h>
#include <lmdb.h>

#include "support/backends.h"

namespace orrery::store {
namespace {

namespace fs = std::filesystem;
using testing::content_of;
using testing::error_of;
using testing::mentions;
using testing::TemporaryFolder;
using enum KeySpace;

void put(ItemStore& store, std::string_view key, std::string_view value) {
    store.transact("", [&](StoreTransaction& transaction) { transaction.put(Items, key, value); });
}

/// Writes a record into the unnamed database, as another program would.
void put_with_lmdb(const fs::path& folder, std::string name, std::uint64_t number) {
    MDB_env* environment = nullptr;
    MDB_txn* transaction = nullptr;
    MDB_dbi database = 0;
    MDB_val key{name.size(), name.data()};
    MDB_val value{sizeof number, &number};
    REQUIRE(mdb_env_create(&environment) == 0);
    REQUIRE(mdb_env_open(environment, folder.c_str(), 0, 0644) == 0);
    REQUIRE(mdb_txn_begin(environment, nullptr, 0, &transaction) == 0);
    REQUIRE(mdb_dbi_open(transaction, nullptr, 0, &database) == 0);
    REQUIRE(mdb_put(transaction, database, &key, &value, 0) == 0);
    REQUIRE(mdb_txn_commit(transaction) == 0);
    mdb_env_close(environment);
}

TEST_CASE("a store is made only on request, and is there when it is opened again") {
    const TemporaryFolder root;
    CHECK(error_of([&] { open_lmdb_store(root / "a/b", {.create = false}); }).status() == Status::NotFound);
    CHECK(fs::is_empty(root.path()));

    put(*open_lmdb_store(root / "a/b/"), "key", "value");
    const auto store = open_lmdb_store(root / "a/b", {.create = false});
    CHECK(store->snapshot()->get(Items, "key") == "value");
    CHECK(store->snapshot()->stable_position() == 1);

    fs::create_directory_symlink(root / "a/b", root / "link");
    CHECK(open_lmdb_store(root / "link") == store);
}

TEST_CASE("a backup has the same content and position, and replaces nothing") {
    const TemporaryFolder root;
    const auto store = open_lmdb_store(root / "live", {.sync = false});
    for (int i = 0; i < 5; ++i) put(*store, "key", std::to_string(i));
    store->transact("", [&](StoreTransaction& transaction) {
        transaction.put(Items, "key", "uncommitted");
        store->backup(root / "copy");
    });
    CHECK(error_of([&] { store->backup(root / "copy"); }).status() == Status::Conflict);
    CHECK(error_of([&] { store->backup(root / "live"); }).status() == Status::Conflict);

    const auto copy = open_lmdb_store(root / "copy", {.create = false});
    CHECK(copy->snapshot()->get(Items, "key") == "4");
    CHECK(copy->snapshot()->stable_position() == 5);
}

TEST_CASE("keys that arrive in order fill their pages") {
    const TemporaryFolder folder;
    constexpr std::size_t count = 10'000;
    open_lmdb_store(folder.path(), {.sync = false})->transact("", [&](StoreTransaction& transaction) {
        for (std::size_t i = 0; i < count; ++i)
            for (const KeySpace space : {Items, Changes})
                transaction.put(space, fmt::format("{:010}", i), std::string(190, 'v'));
    });
    CHECK(fs::file_size(folder / "data.mdb") < 2 * count * 200 * 115 / 100);
}

TEST_CASE("a large transaction goes to the file as it runs, and gives the room back if it fails") {
    const TemporaryFolder folder;
    const auto store = open_lmdb_store(folder.path(), {.sync = false});
    const auto size_before = fs::file_size(folder / "data.mdb");
    const auto write_and_fail = [&](StoreTransaction& transaction) {
        for (int i = 0; i < 20; ++i) transaction.put(Items, std::to_string(i), std::string(1 << 20, 'v'));
        CHECK(fs::file_size(folder / "data.mdb") > 10 << 20);
        throw Error(Status::Cancelled, "stopped");
    };
    CHECK(error_of([&] { store->transact("", write_and_fail); }).status() == Status::Cancelled);
    CHECK(fs::file_size(folder / "data.mdb") == size_before);
}

TEST_CASE("a store that reaches its greatest size refuses the write and goes on") {
    const TemporaryFolder folder;
    const auto store = open_lmdb_store(folder.path(), {.sync = false, .max_size = 1 << 20});
    CHECK(error_of([&] { put(*store, "large", std::string(2 << 20, 'v')); }).status() == Status::InsufficientStorage);
    put(*store, "small", "v");
    CHECK_FALSE(store->snapshot()->get(Items, "large"));
}

TEST_CASE("another program's database and a newer format are refused by name, untouched") {
    const TemporaryFolder folder;
    std::string cause = "not an Orrery store";
    SECTION("another program's") {
        put_with_lmdb(folder.path(), "theirs", 1);
    }
    SECTION("newer") {
        open_lmdb_store(folder.path());
        put_with_lmdb(folder.path(), "orrery-format", 7);
        cause = "format version 7";
    }
    const std::string before = content_of(folder / "data.mdb");
    CHECK(mentions(error_of([&] { open_lmdb_store(folder.path()); }), cause));
    CHECK((content_of(folder / "data.mdb") == before));
}

TEST_CASE("a file that ends before pages which were never written is not taken for truncated") {
    const TemporaryFolder folder;
    const std::size_t scratch_size = GENERATE(100'000, 4'000'000);
    {
        const auto store = open_lmdb_store(folder.path(), {.sync = false});
        for (int i = 0; i < 10; ++i) put(*store, "key", std::string(i < 5 ? 40'000 : 1, 'v'));
        const auto size_before = fs::file_size(folder / "data.mdb");
        store->transact("", [&](StoreTransaction& transaction) {
            transaction.put(Items, "scratch", std::string(4 * scratch_size, 'v'));
            transaction.erase(Items, "scratch");
        });
        REQUIRE(fs::file_size(folder / "data.mdb") == size_before);
    }
    CHECK(open_lmdb_store(folder.path())->snapshot()->get(Items, "key") == "v");
}

}  // namespace
}  // namespace orrery::store
