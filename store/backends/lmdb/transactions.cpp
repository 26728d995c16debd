#include "store/backends/lmdb/transactions.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <utility>

#include "store/backends/key_size.h"
#include "store/backends/lmdb/key_order.h"

namespace orrery::store::lmdb {
namespace {

constexpr std::size_t max_idle_readers = 16;

/// A transaction spills its dirty pages each time it has changed about this many bytes. At each spill LMDB sorts the
/// numbers of all pages spilled so far, so the interval grows with the transaction.
constexpr std::size_t least_spill_interval = std::size_t{16} << 20;
constexpr std::size_t most_spill_interval = std::size_t{256} << 20;
/// The estimated bytes that a write between existing keys dirties. The true amount ranges from almost nothing, for keys
/// in order, to a whole page.
constexpr std::size_t share_of_page = 512;

/// LMDB fills a page from its end, so a scan reads it backwards, which defeats the hardware prefetcher. Appended pages
/// are adjacent in the file, so each entry prefetches the same offsets in the next page. Inlining is forced, because
/// GCC would otherwise drop the call as having no effect.
[[gnu::always_inline]] inline void prefetch_next_page(const StoreEntry& entry) {
    const std::size_t size = std::min(entry.key.size() + entry.value.size(), page_size / 4);
    const auto start = std::bit_cast<std::uintptr_t>(entry.key.data()) + page_size;
    for (std::size_t at = 0; at < size; at += cache_line) __builtin_prefetch(std::bit_cast<const char*>(start + at));
}

class Cursor final : public StoreCursor {
public:
    Cursor(const Environment& environment, Owned<MDB_cursor> cursor, std::string_view begin, std::string_view end)
        : environment_(environment), cursor_(std::move(cursor)), end_(end) {
        seek(begin);
    }

    bool next(StoreEntry& entry) override {
        if (is_done_) return false;
        MDB_val key = to_val(target_);
        MDB_val value;
        const int code = mdb_cursor_get(cursor_.get(), &key, &value, move_);
        move_ = MDB_NEXT;
        if (code != MDB_NOTFOUND) check(code, Action::Read, environment_.folder());
        is_done_ = code == MDB_NOTFOUND || to_view(key) >= end_;
        if (is_done_) return false;
        entry = {to_view(key), to_view(value)};
        prefetch_next_page(entry);
        return true;
    }

    void seek(std::string_view key) override {
        target_ = key;
        move_ = key.empty() ? MDB_FIRST : MDB_SET_RANGE;
        is_done_ = false;
    }

private:
    const Environment& environment_;
    Owned<MDB_cursor> cursor_;
    std::string target_;
    std::string end_;
    MDB_cursor_op move_ = MDB_FIRST;
    bool is_done_ = false;
};

}  // namespace

ReaderPool::ReaderPool(const Environment& environment) : environment_(environment) {
    idle_.reserve(max_idle_readers);
}

Owned<MDB_txn> ReaderPool::take() {
    std::unique_lock lock(mutex_);
    if (idle_.empty()) {
        lock.unlock();
        return environment_.begin_read();
    }
    Owned<MDB_txn> transaction = std::move(idle_.back());
    idle_.pop_back();
    lock.unlock();
    check(mdb_txn_renew(transaction.get()), Action::Read, environment_.folder());
    return transaction;
}

void ReaderPool::give_back(Owned<MDB_txn> transaction) noexcept {
    mdb_txn_reset(transaction.get());
    const std::lock_guard lock(mutex_);
    if (idle_.size() < max_idle_readers) idle_.push_back(std::move(transaction));
}

// LMDB modifies a read transaction only when it first looks up the root of a database. Once one thread has done that,
// any number of threads can share the transaction.
MDB_dbi Snapshot::loaded(KeySpace space) const {
    const MDB_dbi database = environment_.database(space);
    std::atomic<bool>& is_loaded = is_loaded_[static_cast<std::size_t>(space)];
    if (!is_loaded.load(std::memory_order_acquire)) {
        const std::lock_guard lock(loading_);
        MDB_stat ignored;
        check(mdb_stat(transaction_.get(), database, &ignored), Action::Read, environment_.folder());
        is_loaded.store(true, std::memory_order_release);
    }
    return database;
}

std::optional<std::string_view> Snapshot::get(KeySpace space, std::string_view key) const {
    return environment_.get(transaction_.get(), loaded(space), key);
}

std::unique_ptr<StoreCursor> Snapshot::scan(KeySpace space, std::string_view begin, std::string_view end) const {
    return std::make_unique<Cursor>(environment_, environment_.open_cursor(transaction_.get(), loaded(space)), begin,
                                    end);
}

Transaction::Transaction(const Environment& environment)
    : environment_(environment),
      transaction_(environment.begin_write()),
      position_(environment.position(transaction_.get()) + 1) {}

Transaction::~Transaction() {
    if (!has_uncommitted_pages_in_file_) return;
    writers_ = {};
    transaction_.reset();
    environment_.trim();
}

std::optional<std::string_view> Transaction::get(KeySpace space, std::string_view key) const {
    // A sorted import looks up each key just before appending it. A key past the last one needs no search.
    const Writer& writer = writers_[static_cast<std::size_t>(space)];
    if (writer.cursor && key > writer.last_key) return std::nullopt;
    return environment_.get(transaction_.get(), environment_.database(space), key);
}

std::unique_ptr<StoreCursor> Transaction::scan(KeySpace space, std::string_view begin, std::string_view end) const {
    return std::make_unique<Cursor>(
        environment_, environment_.open_cursor(transaction_.get(), environment_.database(space)), begin, end);
}

Transaction::Writer& Transaction::writer_of(KeySpace space) {
    Writer& writer = writers_[static_cast<std::size_t>(space)];
    if (writer.cursor) return writer;
    Owned<MDB_cursor> cursor = environment_.open_cursor(transaction_.get(), environment_.database(space));
    MDB_val last = to_val("");
    const int code = mdb_cursor_get(cursor.get(), &last, nullptr, MDB_LAST);
    if (code != MDB_NOTFOUND) check(code, Action::Read, environment_.folder());
    return writer = {std::move(cursor), std::string(to_view(last))};
}

void Transaction::put(KeySpace space, std::string_view key, std::string_view value) {
    check_key_size(key);
    // The key and value are copied, because either may point into a page that the put rearranges.
    entry_.assign(key).append(value);
    MDB_val new_key{key.size(), entry_.data()};
    MDB_val new_value{value.size(), entry_.data() + key.size()};

    // MDB_APPEND leaves the previous page full, whereas an insert would split it in half.
    Writer& writer = writer_of(space);
    const bool is_last = key > writer.last_key;
    if (is_last) writer.last_key = key;
    check(mdb_cursor_put(writer.cursor.get(), &new_key, &new_value, is_last ? MDB_APPEND : 0), Action::Write,
          environment_.folder());
    note_write(entry_.size() + (is_last ? 0 : share_of_page));
}

void Transaction::erase(KeySpace space, std::string_view key) {
    MDB_val unwanted = to_val(key);
    const int code =
        key.empty() ? MDB_NOTFOUND : mdb_del(transaction_.get(), environment_.database(space), &unwanted, nullptr);
    if (code != MDB_NOTFOUND) check(code, Action::Write, environment_.folder());
    note_write(share_of_page);
}

void Transaction::note_write(std::size_t changed_bytes) {
    has_written_ = true;
    unspilled_bytes_ += changed_bytes;
    if (unspilled_bytes_ < std::clamp(spilled_bytes_ / 32, least_spill_interval, most_spill_interval)) return;
    spilled_bytes_ += std::exchange(unspilled_bytes_, 0);
    has_uncommitted_pages_in_file_ = true;
    environment_.spill(transaction_.get());
}

void Transaction::commit() {
    assert(transaction_);
    if (!has_written_) return;
    writers_ = {};
    has_uncommitted_pages_in_file_ = true;
    environment_.commit(std::move(transaction_), position_);
    has_uncommitted_pages_in_file_ = false;
}

}  // namespace orrery::store::lmdb
