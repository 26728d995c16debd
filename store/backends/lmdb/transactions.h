#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <string>
#include <vector>

#include "orrery/item_store.h"
#include "store/backends/lmdb/environment.h"

namespace orrery::store::lmdb {

/// A pool of read transactions that have been reset. They keep their memory and their slot in the reader table, which
/// makes the next snapshot several times cheaper.
class ReaderPool {
public:
    explicit ReaderPool(const Environment& environment);

    Owned<MDB_txn> take();
    void give_back(Owned<MDB_txn> transaction) noexcept;

private:
    const Environment& environment_;
    std::mutex mutex_;
    std::vector<Owned<MDB_txn>> idle_;
};

class Snapshot final : public StoreSnapshot {
public:
    Snapshot(const Environment& environment, ReaderPool& pool)
        : environment_(environment), pool_(pool), transaction_(pool.take()) {}
    ~Snapshot() override { pool_.give_back(std::move(transaction_)); }

    std::optional<std::string_view> get(KeySpace space, std::string_view key) const override;
    std::unique_ptr<StoreCursor> scan(KeySpace space, std::string_view begin, std::string_view end) const override;
    CommitPosition stable_position() const override { return environment_.position(transaction_.get()); }

private:
    MDB_dbi loaded(KeySpace space) const;

    const Environment& environment_;
    ReaderPool& pool_;
    Owned<MDB_txn> transaction_;
    mutable std::mutex loading_;
    mutable std::array<std::atomic<bool>, key_space_count> is_loaded_{};
};

/// A write transaction. Destroying it without a commit aborts it.
class Transaction final : public StoreTransaction {
public:
    explicit Transaction(const Environment& environment);
    ~Transaction() override;

    std::optional<std::string_view> get(KeySpace space, std::string_view key) const override;
    std::unique_ptr<StoreCursor> scan(KeySpace space, std::string_view begin, std::string_view end) const override;
    CommitPosition stable_position() const override { return position_ - 1; }

    void put(KeySpace space, std::string_view key, std::string_view value) override;
    void erase(KeySpace space, std::string_view key) override;
    CommitPosition position() const override { return position_; }

    void commit();

private:
    /// A cursor that stays where it last wrote, so that keys that arrive in order need no search from the root.
    struct Writer {
        Owned<MDB_cursor> cursor;
        std::string last_key;  ///< An upper bound on the keys of the key space.
    };
    Writer& writer_of(KeySpace space);
    void note_write(std::size_t changed_bytes);

    const Environment& environment_;
    Owned<MDB_txn> transaction_;
    CommitPosition position_;
    std::array<Writer, key_space_count> writers_;
    std::string entry_;
    std::size_t spilled_bytes_ = 0;
    std::size_t unspilled_bytes_ = 0;
    bool has_written_ = false;
    bool has_uncommitted_pages_in_file_ = false;
};

}  // namespace orrery::store::lmdb
