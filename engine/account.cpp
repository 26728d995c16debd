#include "orrery/account.h"

#include "core/support/process.h"
#include "engine/find_or_create.h"
#include "engine/state.h"
#include "store/account/verify.h"
#include "store/backends/folder/folder_store.h"
#include "store/backends/location.h"
#include "store/backends/memory/memory_store.h"
#include "store/format/value_checksum.h"
#include "store/upgrade/upgrade.h"

namespace orrery {

using engine::Access;

namespace {

/// Adds up the steps of an upgrade, and reports the total now and then.
store::UpgradeProgress count_progress(const AccountOptions& options, std::uint64_t& total) {
    constexpr std::uint64_t entries_between_reports = 256;
    return [&](std::uint64_t entries) {
        const bool is_due = total % entries_between_reports + entries >= entries_between_reports;
        total += entries;
        if (is_due && options.on_upgrade) options.on_upgrade(total);
    };
}

}  // namespace

Account Account::open(const std::string& location, AccountOptions options) {
    engine::WriteBan::check();
    std::uint64_t upgraded = 0;
    if (!store::is_cluster(location)) store::upgrade_folder(location, count_progress(options, upgraded));
    // The constructor upgrades the entries, and its count goes on from the file's.
    if (options.on_upgrade) {
        options.on_upgrade = [report = options.on_upgrade, upgraded](std::uint64_t more) { report(upgraded + more); };
    }
    return Account(store::open_store(location, options.create_if_missing), options);
}

Account Account::in_memory(AccountOptions options) {
    return Account(store::make_memory_store(), std::move(options));
}

Account::Account(std::shared_ptr<ItemStore> store, AccountOptions options) {
    if (!store) throw Error(Status::BadRequest, "an account needs a store");
    if (!options.clock) options.clock = [] { return std::chrono::system_clock::now(); };
    std::uint64_t upgraded = 0;
    if (store::upgrade_account(*store, count_progress(options, upgraded))) store = store::checked_store(store);
    state_ = support::make_process_bound<engine::AccountState>(std::move(store), std::move(options.clock));
}

Database Account::create_database(std::string_view id, std::optional<Throughput> throughput) const {
    return Access::database(state_, state_->catalog_to_change().create_database(id, throughput));
}

Database Account::create_database_if_not_exists(std::string_view id, std::optional<Throughput> throughput) const {
    return engine::find_or_create([&] { return database(id); }, [&] { return create_database(id, throughput); });
}

Database Account::database(std::string_view id) const {
    return Access::database(state_, store::read_resource(*state_->store->latest(), {}, ResourceKind::Database, id));
}

std::vector<Database> Account::databases() const {
    std::vector<Database> databases;
    for (store::Resource& database : store::list_resources(*state_->store->latest(), {}, ResourceKind::Database)) {
        databases.push_back(Access::database(state_, std::move(database)));
    }
    return databases;
}

void Account::drop_database(std::string_view id) const {
    state_->catalog_to_change().drop_database(id);
}

Verification Account::verify() const {
    return store::verify(*state_->store);
}

void Account::compact() const {
    engine::WriteBan::check();
    state_->upkeep.repair_all();
    state_->store->compact();
}

void Account::backup(const std::string& folder) const {
    state_->store->backup(folder);
}

std::chrono::system_clock::time_point engine::current_time(const Account& account) {
    return Access::state(account)->clock();
}

Account engine::open_temporary_account(const std::string& folder) {
    return Account(store::open_folder_store(folder, {.sync = false}));
}

void engine::take_up_unfinished_work(const Account& account) {
    Access::state(account)->catalog.finisher().look_for_work();
}

void engine::check_health(const Account& account) {
    Access::state(account)->store->latest()->get(KeySpace::Catalog, "health");
}

}  // namespace orrery
