// A transaction buffers its writes until its body has returned, and then sends them in a few commands.

#include "store/backends/mongodb/transaction.h"

#include <algorithm>
#include <cassert>
#include <exception>

#include "store/backends/key_size.h"
#include "store/backends/mongodb/client/failure.h"
#include "store/backends/mongodb/scope_locks.h"
#include "store/backends/mongodb/searchable.h"
#include "store/backends/mongodb/snapshot.h"
#include "store/backends/mongodb/transaction_reads.h"
#include "store/format/catalog_entry.h"

namespace orrery::store::mongodb {
namespace {

/// A scan fetches this many entries at first, because most scans in a transaction need only one or two.
constexpr std::int64_t first_page = 4;
constexpr std::int64_t largest_page = 256;

/// A command is sent once it reaches this size. Even with the largest entry added, it is within MongoDB's limit.
constexpr std::size_t command_bytes = std::size_t{4} << 20;

/// Sends the statements of one kind for one collection, as many at a time as fit.
class Statements {
public:
    Statements(Session& session, const char* collection, const char* command, const char* member)
        : session_(session), collection_(collection), command_(command), member_(member) {}

    void add(const Document& statement) {
        pending_.push(statement);
        if (pending_.elements().size() >= command_bytes) send();
    }

    void send() {
        if (pending_.count() == 0) return;
        session_.write(Document::of(command_, collection_, member_, std::exchange(pending_, {}), "ordered", false));
    }

private:
    Session& session_;
    const char* collection_;
    const char* command_;
    const char* member_;
    List pending_;
};

class Transaction final : public StoreTransaction {
public:
    Transaction(StoreState& state, Session& session, std::span<const std::string> scopes, CommitPosition position)
        : placement_(state.placement),
          session_(session),
          committed_(state),
          is_scoped_(!scopes.front().empty()),
          position_(position),
          reads_(session) {
        if (is_scoped_) reads_.fetch_partitions(scopes);
    }

    std::optional<std::string_view> get(KeySpace space, std::string_view key) const override {
        if (const auto written = writes(space).find(key); written != writes(space).end()) return written->second;
        return noting_failure([&]() -> std::optional<std::string_view> {
            // Reading the catalogue outside the transaction keeps the transaction on a single shard.
            if (space == KeySpace::Catalog && is_scoped_) return committed_.get(space, key);
            return reads_.get(space, key, shard_key(space, key));
        });
    }

    std::unique_ptr<StoreCursor> scan(KeySpace space, std::string_view begin, std::string_view end) const override {
        return std::make_unique<Cursor>(*this, noting_failure([&] {
            return placement_.place(committed_, space, {std::string(begin), std::string(end)});
        }));
    }

    void put(KeySpace space, std::string_view key, std::string_view value) override {
        check_key_size(key);
        writes(space).insert_or_assign(std::string(key), std::string(value));
    }

    void erase(KeySpace space, std::string_view key) override {
        writes(space).insert_or_assign(std::string(key), std::nullopt);
    }

    CommitPosition stable_position() const override { return 0; }
    CommitPosition position() const override { return position_; }
    bool is_remote() const override { return true; }

    /// Runs `body` and sends its writes. A failed read aborts the transaction on the servers, so that failure is
    /// rethrown even if `body` caught it.
    void run(const std::function<void(StoreTransaction&)>& body) {
        try {
            body(*this);
        } catch (...) {
            if (!failure_) throw;
        }
        if (failure_) std::rethrow_exception(failure_);
        changes_a_version_ = std::ranges::any_of(writes(KeySpace::Catalog), [&](const auto& write) {
            return is_version_key(write.first) && reads_.get(KeySpace::Catalog, write.first, shard_key_of(""));
        });
        send_writes(0, 1);
        send_writes(1, key_space_count);
    }

    /// Whether the transaction changes or drops an existing container.
    bool changes_a_version() const { return changes_a_version_; }

private:
    /// Merges what was stored with what has been written.
    class Cursor final : public StoreCursor {
    public:
        Cursor(const Transaction& transaction, PlacedRange range)
            : transaction_(transaction), range_(std::move(range)), from_(range_.keys.begin) {}

        bool next(StoreEntry& entry) override {
            while (from_ < range_.keys.end) {
                if (!fetched_.contains(from_)) fetch();
                const Entries::value_type* written = first_of(transaction_.writes(range_.space));
                const Entries::value_type* stored = first_of(transaction_.reads_.known(range_.space));
                const auto* first =
                    written == nullptr || (stored != nullptr && stored->first < written->first) ? stored : written;
                from_ = first != nullptr ? first->first + '\0' : fetched_.end;
                if (first == nullptr || !first->second) continue;
                entry = {first->first, *first->second};
                return true;
            }
            return false;
        }

        void seek(std::string_view key) override { from_ = key; }

    private:
        void fetch() {
            std::string end =
                transaction_.noting_failure([&] { return transaction_.reads_.fetch(range_, from_, page_); });
            fetched_ = {from_, std::move(end)};
            page_ = std::min(page_ * 4, largest_page);
        }

        /// Returns the first entry between the cursor and the end of the fetched range, or null.
        const Entries::value_type* first_of(const Entries& entries) const {
            const auto first = entries.lower_bound(from_);
            return first != entries.end() && first->first < fetched_.end ? &*first : nullptr;
        }

        const Transaction& transaction_;
        PlacedRange range_;
        std::string from_;
        KeyRange fetched_;
        std::int64_t page_ = first_page;
    };

    Entries& writes(KeySpace space) { return writes_[static_cast<std::size_t>(space)]; }
    const Entries& writes(KeySpace space) const { return writes_[static_cast<std::size_t>(space)]; }

    std::string shard_key(KeySpace space, std::string_view key) const {
        return placement_.shard_key(committed_, space, key);
    }

    template <typename Read>
    std::invoke_result_t<Read> noting_failure(const Read& read) const {
        if (failure_) std::rethrow_exception(failure_);
        try {
            return read();
        } catch (const Failure&) {
            failure_ = std::current_exception();
            throw;
        }
    }

    /// Sends the writes of consecutive key spaces that share a collection. A key that is known to be new is inserted,
    /// which is much cheaper than an upsert.
    void send_writes(std::size_t first_space, std::size_t end_space) {
        const char* collection = collection_of(static_cast<KeySpace>(first_space));
        Statements inserts(session_, collection, "insert", "documents");
        Statements updates(session_, collection, "update", "updates");
        Statements deletes(session_, collection, "delete", "deletes");
        for (std::size_t index = first_space; index < end_space; ++index) {
            const auto space = static_cast<KeySpace>(index);
            for (const auto& [key, value] : writes(space)) {
                const std::string place = shard_key(space, key);
                const bool is_new = reads_.knows_absent(space, key, place);
                const Document name = Document::of("_id", document_id(space, key), "p", place);
                if (!value && !is_new) deletes.add(Document::of("q", name, "limit", 1));
                if (!value) continue;
                const Document document = with_value(name, space, *value);
                is_new ? inserts.add(document) : updates.add(Document::of("q", name, "u", document, "upsert", true));
            }
        }
        for (Statements* statements : {&inserts, &updates, &deletes}) statements->send();
    }

    static Document with_value(const Document& name, KeySpace space, std::string_view value) {
        Document document = Document::copy(*name.bson());
        document.add("v", Bytes{value});
        if (space != KeySpace::Items) return document;
        if (const std::optional<Document> values = searchable_values(value)) document.add("f", *values);
        return document;
    }

    Placement& placement_;
    Session& session_;
    Snapshot committed_;
    bool is_scoped_;
    bool changes_a_version_ = false;
    CommitPosition position_;
    mutable TransactionReads reads_;
    mutable std::exception_ptr failure_;
    Entries writes_[key_space_count];
};

}  // namespace

void run_transaction(StoreState& state, std::span<const std::string> scopes,
                     const std::function<void(StoreTransaction&)>& body) {
    assert(!scopes.empty() && std::ranges::is_sorted(scopes));
    ScopeLocks locks(state.cluster, scopes);
    bool changes_a_version = false;
    with_retries([&] {
        Session session(state.cluster);
        try {
            const CommitPosition position = locks.acquire(session);
            session.begin();
            Transaction transaction(state, session, scopes, position);
            transaction.run(body);
            changes_a_version = transaction.changes_a_version();
            locks.release_on_commit(session);
            session.commit();
        } catch (...) {
            session.abort();
            locks.abandon(session);
            throw;
        }
    });
    if (changes_a_version) VersionLeases::wait_for_expiry();
}

}  // namespace orrery::store::mongodb
