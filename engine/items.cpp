// Operations on single items, and batches of them.

#include "engine/items.h"

#include "core/json/checks.h"
#include "core/json/files/item_reader.h"
#include "core/partition/request_charge.h"
#include "engine/condition.h"
#include "engine/scope.h"
#include "store/format/expiry.h"
#include "store/format/system_properties.h"
#include "store/write/item_writer.h"

namespace orrery {
namespace {

using engine::ContainerState;
using engine::item_key;
using store::ContainerDescription;
using store::ItemWriter;
using store::WriteMode;

constexpr std::size_t max_batch_operations = 100;

/// Throws unless `key` is full and lies under `scope`.
void append_partition_prefix(const ContainerDescription& container, const PartitionKey& scope, const PartitionKey& key,
                             std::string& out) {
    container.layout.append_partition_prefix(container.key().full_key(key), out);
    engine::require_within(container.layout, scope, out);
}

std::string partition_prefix(const ContainerDescription& container, const PartitionKey& scope,
                             const PartitionKey& key) {
    std::string prefix;
    append_partition_prefix(container, scope, key, prefix);
    return prefix;
}

/// The physical partition that a store key lies in, or none if the container is not throttled.
store::Throttle::Partitions partitions_to_throttle(const ContainerDescription& container, std::string_view key) {
    if (!container.properties.throttle) return {};
    return {&container.partitions.locate(container.layout.effective_key_of(key)), 1};
}

/// Runs `body` on one logical partition, under the throttle, and returns its result.
template <typename Body>
auto write(const ContainerState& state, const ContainerDescription& container, std::string_view prefix, Body body) {
    engine::WriteBan::check();
    const auto partitions = partitions_to_throttle(container, prefix);
    state.account->throttle.admit(container, partitions);
    std::invoke_result_t<Body, ItemWriter&> result;
    store::Lsn lsn = 0;
    state.items.write(prefix, [&](ItemWriter& writer) {
        result = body(writer);
        lsn = writer.last_lsn();
    });
    if constexpr (requires { result.lsn; }) result.lsn = lsn;
    state.note_position(lsn);
    state.account->throttle.spend(container, partitions, result.request_charge);
    return result;
}

ItemResult write_item(const ContainerState& state, const PartitionKey& scope, WriteMode mode, std::string_view text,
                      const WriteOptions& options) {
    const auto container = state.items.describe();
    store::ItemChecker checker(container->layout);
    const store::IncomingItem item = checker.check_text(text);
    engine::require_within(container->layout, scope, item.key);
    const std::string prefix = options.partition_key.empty()
                                   ? std::string(container->layout.partition_prefix_of(item.key))
                                   : partition_prefix(*container, scope, options.partition_key);
    return write(state, *container, prefix,
                 [&](ItemWriter& writer) { return to_result(*container, writer.write(mode, item, options.if_match)); });
}

ItemResult read_result(const ContainerDescription& container, store::StoredItem item) {
    return to_result(container, {item, false, read_charge(item.text_size())});
}

/// A point read, under the throttle.
std::optional<ItemResult> read_stored(const ContainerState& state, const ContainerDescription& container,
                                      const StoreSnapshot& snapshot, std::string_view key) {
    const auto partitions = partitions_to_throttle(container, key);
    state.account->throttle.admit(container, partitions);
    std::optional<ItemResult> result;
    if (const auto row = snapshot.get(KeySpace::Items, key)) {
        const store::StoredItem item(*row);
        const store::Seconds expiry = store::current_expiry(container, item);
        const bool is_live = expiry == store::never || expiry > state.items.now();
        if (is_live) result = read_result(container, item);
    }
    state.account->throttle.spend(container, partitions, result ? result->request_charge : read_charge(0));
    return result;
}

store::Condition condition_of(const Patch& patch, const ContainerDescription& container) {
    return patch.condition.empty() ? store::Condition()
                                   : engine::compile_condition(patch.condition, container.properties.definition);
}

/// Thrown to roll back a batch when one of its operations fails.
struct BatchFailed {
    BatchResult result;
};

BatchResult run_batch(ItemWriter& writer, const std::vector<BatchOperation>& operations,
                      const engine::BatchCheck& check) {
    BatchResult batch;
    for (std::size_t i = 0; i < operations.size(); ++i) {
        try {
            batch.results.push_back(engine::run_operation(writer, operations[i]));
            if (check) check(batch.results);
            batch.request_charge += batch.results.back().request_charge;
        } catch (const Error& error) {
            if (error.status() >= Status::InternalServerError) throw;
            throw BatchFailed{{.failure{{i, error}}, .request_charge = batch.request_charge + read_charge(0)}};
        }
    }
    return batch;
}

void check_batch(const std::vector<BatchOperation>& operations) {
    if (operations.empty() || operations.size() > max_batch_operations) {
        refuse("a batch must have 1 to {} operations, not {}", max_batch_operations, operations.size());
    }
    std::size_t size = 0;
    for (const BatchOperation& operation : operations) {
        size += operation.item.size();
        for (const PatchOperation& step : operation.patch.operations) size += encoded_size(json::view(step.value));
    }
    if (size > json::max_item_size) {
        fail(Status::RequestEntityTooLarge, "the batch has {} bytes, and the limit is 2 MB", size);
    }
}

}  // namespace

std::string engine::item_key(std::string_view partition_prefix, std::string_view id) {
    std::string key(partition_prefix);
    store::append_key_part(id, key);
    return key;
}

ItemResult engine::run_operation(ItemWriter& writer, const BatchOperation& operation) {
    const ContainerDescription& container = writer.context().container;
    const std::string key = item_key(writer.context().scope, operation.id);
    const auto store_item = [&](WriteMode mode) {
        store::ItemChecker checker(container.layout);
        const store::IncomingItem item = checker.check_text(operation.item);
        if (mode == WriteMode::Replace && !operation.id.empty())
            return to_result(container, writer.replace(key, operation.id, item, operation.if_match));
        if (!operation.id.empty() && item.body.member("id").as_string() != operation.id) {
            refuse("the item's id is not {}, which the operation gives", quote(operation.id));
        }
        return to_result(container, writer.write(mode, item, operation.if_match));
    };
    using enum BatchOperation::Kind;
    switch (operation.kind) {
        case Create: return store_item(WriteMode::Create);
        case Upsert: return store_item(WriteMode::Upsert);
        case Replace: return store_item(WriteMode::Replace);
        case Read: return read_result(container, writer.require(key, operation.id, operation.if_match));
        case Delete: return {.request_charge = writer.erase(key, operation.id, operation.if_match)};
        case Patch:
            return to_result(container, writer.patch(key, operation.id, operation.patch.operations,
                                                     condition_of(operation.patch, container), operation.if_match));
    }
    return {};
}

ItemResult engine::write_partition(const ItemOperations& handle, const PartitionKey& key,
                                   const std::function<ItemResult(ItemWriter&)>& body) {
    const ContainerState& state = *Access::state(handle);
    const auto container = state.items.describe();
    return write(state, *container, partition_prefix(*container, Access::prefix(handle), key), body);
}

std::optional<ItemResult> ItemOperations::read_item(std::string_view id, const PartitionKey& key) const {
    const auto snapshot = state_->items.store().latest();
    const auto container = state_->items.describe(*snapshot);
    thread_local std::string stored_key;
    stored_key.clear();
    append_partition_prefix(*container, prefix_, key, stored_key);
    store::append_key_part(id, stored_key);
    return read_stored(*state_, *container, *snapshot, stored_key);
}

std::vector<std::optional<ItemResult>> ItemOperations::read_items(const std::vector<ItemIdentity>& items) const {
    const auto snapshot = state_->items.store().deferred_snapshot({});
    const auto container = state_->items.describe(*snapshot);
    std::vector<store::KeyRange> keys;
    for (const ItemIdentity& item : items) {
        const std::string key = item_key(partition_prefix(*container, prefix_, item.key), item.id);
        keys.push_back({key, key + '\0'});
    }
    state_->pin(*snapshot, keys);
    std::vector<std::optional<ItemResult>> results;
    for (const store::KeyRange& key : keys) results.push_back(read_stored(*state_, *container, *snapshot, key.begin));
    return results;
}

ItemResult ItemOperations::create_item(const ItemArgument& item, const WriteOptions& options) const {
    return write_item(*state_, prefix_, WriteMode::Create, item.text(), options);
}

ItemResult ItemOperations::upsert_item(const ItemArgument& item, const WriteOptions& options) const {
    return write_item(*state_, prefix_, WriteMode::Upsert, item.text(), options);
}

ItemResult ItemOperations::replace_item(const ItemArgument& item, const WriteOptions& options) const {
    return write_item(*state_, prefix_, WriteMode::Replace, item.text(), options);
}

ItemResult ItemOperations::patch_item(std::string_view id, const PartitionKey& key, const Patch& patch,
                                      const WriteOptions& options) const {
    const auto container = state_->items.describe();
    const std::string prefix = partition_prefix(*container, prefix_, key);
    const store::Condition condition = condition_of(patch, *container);
    return write(*state_, *container, prefix, [&](ItemWriter& writer) {
        return to_result(*container,
                         writer.patch(item_key(prefix, id), id, patch.operations, condition, options.if_match));
    });
}

ItemResult ItemOperations::delete_item(std::string_view id, const PartitionKey& key,
                                       const WriteOptions& options) const {
    const auto container = state_->items.describe();
    const std::string prefix = partition_prefix(*container, prefix_, key);
    return write(*state_, *container, prefix, [&](ItemWriter& writer) {
        return ItemResult{.request_charge = writer.erase(item_key(prefix, id), id, options.if_match)};
    });
}

BatchResult ItemOperations::execute_batch(const PartitionKey& key,
                                          const std::vector<BatchOperation>& operations) const {
    return engine::execute_batch(*this, key, operations, {});
}

BatchResult engine::execute_batch(const ItemOperations& container, const PartitionKey& key,
                                  const std::vector<BatchOperation>& operations, const BatchCheck& check) {
    check_batch(operations);
    const ContainerState& state = *Access::state(container);
    const auto description = state.items.describe();
    try {
        return write(state, *description, partition_prefix(*description, Access::prefix(container), key),
                     [&](ItemWriter& writer) { return run_batch(writer, operations, check); });
    } catch (BatchFailed& failed) {
        return std::move(failed.result);
    }
}

}  // namespace orrery
