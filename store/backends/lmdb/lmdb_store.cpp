#include "store/backends/lmdb/lmdb_store.h"

#include <cerrno>
#include <map>
#include <tuple>

#include <fmt/core.h>
#include <sys/stat.h>

#include "orrery/error.h"
#include "store/backends/lmdb/files.h"
#include "store/backends/lmdb/transactions.h"

namespace orrery::store {
namespace lmdb {
namespace {

namespace fs = std::filesystem;

constexpr CommitPosition commits_between_reader_checks = 64;

class LmdbStore final : public ItemStore {
public:
    LmdbStore(const fs::path& folder, const LmdbOptions& options) : environment_(folder, options) {}

    std::unique_ptr<StoreSnapshot> snapshot() override { return std::make_unique<Snapshot>(environment_, readers_); }

    void transact(std::string_view /*scope*/, const std::function<void(StoreTransaction&)>& body) override {
        Transaction transaction(environment_);
        if (transaction.position() % commits_between_reader_checks == 0) environment_.clear_stale_readers();
        body(transaction);
        transaction.commit();
    }

    bool has_global_transactions() const override { return true; }
    void backup(const fs::path& folder) override { environment_.back_up(folder); }

private:
    Environment environment_;
    ReaderPool readers_{environment_};
};

/// The stores that this process has open. Closing any descriptor of a file drops all of the process's locks on it, so a
/// store must be fully closed before it is opened again. That is why its users are counted under the mutex.
class OpenStores {
public:
    /// Identifies a data file. It includes the process id, because a forked child must not use the inherited stores.
    using Identity = std::tuple<pid_t, dev_t, ino_t>;

    std::shared_ptr<ItemStore> open(const Identity& identity, const fs::path& folder, const LmdbOptions& options) {
        std::unique_lock lock(mutex_);
        auto found = stores_.find(identity);
        if (found == stores_.end())
            found = stores_.emplace(identity, std::make_unique<LmdbStore>(folder, options)).first;
        ++found->second.users;
        lock.unlock();
        return {found->second.store.get(), [this, found](ItemStore*) {
                    const std::lock_guard closing(mutex_);
                    if (--found->second.users == 0) stores_.erase(found);
                }};
    }

private:
    struct Entry {
        explicit Entry(std::unique_ptr<LmdbStore> opened) : store(std::move(opened)) {}

        std::unique_ptr<LmdbStore> store;
        std::size_t users = 0;
    };

    std::mutex mutex_;
    std::map<Identity, Entry> stores_;
};

}  // namespace
}  // namespace lmdb

std::shared_ptr<ItemStore> open_lmdb_store(const std::filesystem::path& folder, const LmdbOptions& options) {
    using namespace lmdb;
    if (folder.empty()) throw Error(Status::BadRequest, "the name of the account's folder is empty");
    const std::filesystem::path data_file = folder / data_file_name;
    struct stat file{};
    if (::stat(data_file.c_str(), &file) != 0) {
        if (errno != ENOENT) fail(errno, Action::Open, folder);
        if (!options.create) throw Error(Status::NotFound, fmt::format("there is no account in {}", folder.string()));
        Environment::create(folder);
        if (::stat(data_file.c_str(), &file) != 0) fail(errno, Action::Open, folder);
    }
    if (!S_ISREG(file.st_mode)) fail(MDB_INVALID, Action::Open, folder);

    // This is never destroyed, because another static object may still hold a store.
    static OpenStores& open_stores = *new OpenStores;
    return open_stores.open({::getpid(), file.st_dev, file.st_ino}, folder, options);
}

}  // namespace orrery::store
