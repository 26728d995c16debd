#include "store/backends/mongodb/mongodb_store.h"

#include "orrery/error.h"
#include "store/backends/mongodb/client/failure.h"
#include "store/backends/mongodb/scope_locks.h"
#include "store/backends/mongodb/set_up.h"
#include "store/backends/mongodb/snapshot.h"
#include "store/backends/mongodb/transaction.h"

namespace orrery::store {
namespace {

using namespace mongodb;

class MongodbStore final : public ItemStore {
public:
    MongodbStore(const std::string& uri, bool create) : state_(uri) { open_database(state_.cluster, create); }

    std::unique_ptr<StoreSnapshot> snapshot() override { return std::make_unique<Snapshot>(state_, current_time()); }

    std::unique_ptr<StoreSnapshot> latest() override { return std::make_unique<Snapshot>(state_); }

    std::unique_ptr<StoreSnapshot> settled_snapshot(std::string_view prefix) override {
        const CommitPosition stable = settle(state_.cluster, prefix);
        return std::make_unique<Snapshot>(state_, current_time(), stable);
    }

    void transact(std::string_view scope, const std::function<void(StoreTransaction&)>& body) override {
        const std::string scopes[] = {std::string(scope)};
        run_transaction(state_, scopes, body);
    }

    void transact_across(std::span<const std::string> scopes,
                         const std::function<void(StoreTransaction&)>& body) override {
        scopes.empty() ? transact({}, body) : run_transaction(state_, scopes, body);
    }

    bool has_global_transactions() const override { return false; }

    void erase_range(KeySpace space, std::string_view begin, std::string_view end) override {
        const PlacedRange range{space, {std::string(begin), std::string(end)}};
        const Document command = by_majority(Document::of(
            "delete", collection_of(space), "deletes", List::of(Document::of("q", range.filter(begin), "limit", 0))));
        // One pass may miss the documents of a chunk that is moving.
        while (with_retries([&] { return Session(state_.cluster).write(command); }) > 0) continue;
    }

    void backup(const std::filesystem::path& /*folder*/) override {
        throw Error(Status::BadRequest, "an account on a cluster cannot be backed up into a folder",
                    {.hint = "use the cluster's own backups, or copy its containers to an embedded account"});
    }

private:
    /// A router answers a ping by itself, with a cluster time that is later than every commit it has forwarded.
    ClusterTime current_time() {
        return with_retries([&] {
            Session session(state_.cluster);
            session.run(Document::of("ping", 1));
            return session.time();
        });
    }

    StoreState state_;
};

}  // namespace

std::shared_ptr<ItemStore> open_mongodb_store(const std::string& uri, bool create) {
    return std::make_shared<MongodbStore>(uri, create);
}

}  // namespace orrery::store
