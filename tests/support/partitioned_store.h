#pragma once

#include <algorithm>
#include <memory>
#include <stdexcept>

#include "orrery/item_store.h"
#include "store/backends/memory/memory_store.h"

namespace orrery::testing {

/// A store in memory that is as hard on its callers as a sharded one may be. It has no global transactions, runs every
/// body twice, and throws std::logic_error at a write of an item outside the transaction's scope.
class PartitionedStore final : public ItemStore {
public:
    std::unique_ptr<StoreSnapshot> snapshot() override { return store_->snapshot(); }
    bool has_global_transactions() const override { return false; }

    void transact(std::string_view scope, const std::function<void(StoreTransaction&)>& body) override {
        const std::string scopes[] = {std::string(scope)};
        transact_across(scopes, body);
    }

    void transact_across(std::span<const std::string> scopes,
                         const std::function<void(StoreTransaction&)>& body) override {
        struct Retry {};
        const auto attempt = [&](bool commits) {
            store_->transact({}, [&](StoreTransaction& transaction) {
                Confined confined(transaction, scopes);
                body(confined);
                if (!commits) throw Retry{};
            });
        };
        try {
            attempt(false);
        } catch (const Retry&) {
            attempt(true);
        }
    }

private:
    class Confined final : public StoreTransaction {
    public:
        Confined(StoreTransaction& inner, std::span<const std::string> scopes) : inner_(inner), scopes_(scopes) {}

        std::optional<std::string_view> get(KeySpace space, std::string_view key) const override {
            return inner_.get(space, key);
        }
        std::unique_ptr<StoreCursor> scan(KeySpace space, std::string_view begin, std::string_view end) const override {
            return inner_.scan(space, begin, end);
        }
        CommitPosition stable_position() const override { return inner_.stable_position(); }
        CommitPosition position() const override { return inner_.position(); }
        void erase(KeySpace space, std::string_view key) override { inner_.erase(space, key); }
        void put(KeySpace space, std::string_view key, std::string_view value) override {
            const auto after = std::upper_bound(scopes_.begin(), scopes_.end(), key);
            const std::string_view scope = after == scopes_.begin() ? std::string_view() : after[-1];
            if (space == KeySpace::Items && (scope.empty() || !key.starts_with(scope))) {
                throw std::logic_error("an item was written outside the scope of its transaction");
            }
            inner_.put(space, key, value);
        }

    private:
        StoreTransaction& inner_;
        std::span<const std::string> scopes_;
    };

    std::unique_ptr<ItemStore> store_ = store::make_memory_store();
};

}  // namespace orrery::testing
