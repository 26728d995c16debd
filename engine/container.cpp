// A container as a whole. Its items are in items.cpp.

#include "orrery/container.h"

#include <algorithm>

#include "core/json/checks.h"
#include "core/partition/feed_range.h"
#include "core/partition/unique_key.h"
#include "engine/definition_checks.h"
#include "engine/scope.h"
#include "engine/state.h"
#include "store/bulk/bulk.h"
#include "store/catalog/definition.h"
#include "store/feed/change_feed.h"
#include "store/feed/feed_counts.h"
#include "store/format/expiry.h"

namespace orrery {
namespace {

FeedRange to_feed_range(const partition::Range& range) {
    return {partition::to_hex(range.begin), partition::to_hex(range.end)};
}

std::vector<PhysicalPartition> to_public(std::span<const partition::PhysicalPartition> partitions) {
    std::vector<PhysicalPartition> result;
    for (const partition::PhysicalPartition& partition : partitions) {
        result.push_back({std::to_string(partition.id), to_feed_range(partition.range)});
        for (const auto parent : partition.parents) result.back().parents.push_back(std::to_string(parent));
    }
    return result;
}

void finish_splits(const engine::ContainerState& state) {
    state.account->catalog_to_change().splitter().finish(*state.items.describe());
}

/// Ends a bulk load. Its items are stored, so it must be acknowledged even if the store has failed since.
LoadResult with_splits_finished(const engine::ContainerState& state, const LoadResult& result) try {
    finish_splits(state);
    return result;
} catch (const Error&) {
    return result;
}

}  // namespace

Container engine::Access::container(const std::shared_ptr<AccountState>& account, const store::Resource& container) {
    const std::scoped_lock lock(account->containers_mutex);
    std::weak_ptr<ContainerState>& known = account->containers[store::container_number(container)];
    std::shared_ptr<ContainerState> state = known.lock();
    if (!state) known = state = std::make_shared<ContainerState>(account, container);
    return Container(std::move(state));
}

void engine::ContainerState::pin(StoreSnapshot& snapshot, std::span<const store::KeyRange> ranges) const {
    if (!snapshot.is_remote()) return;
    std::vector<StoreRange> borrowed;
    for (const store::KeyRange& range : ranges) borrowed.push_back({range.begin, range.end});
    snapshot.pin(borrowed);
    // This throws if the container has been dropped meanwhile, when the snapshot may hold only a part of it.
    items.describe(snapshot);
}

const std::string& ItemOperations::id() const {
    return state_->items.id();
}

ContainerProperties Container::properties() const {
    return state_->items.describe()->properties;
}

void Container::replace(const ContainerProperties& properties, std::string_view if_match) const {
    engine::refuse_new_faults(properties, state_->items.describe()->properties.definition);
    state_->account->catalog_to_change().replace_container(state_->resource, properties, if_match);
    state_->account->upkeep.apply_policy(store::container_number(state_->resource));
}

std::vector<std::string> Container::warnings() const {
    const auto snapshot = state_->items.store().latest();
    const auto container = state_->items.describe(*snapshot);
    std::vector<std::string> warnings = engine::definition_warnings(container->properties.definition);
    for (const store::Resource& other : store::list_namesakes(*snapshot, state_->resource)) {
        warnings.push_back(
            fmt::format("the names of the containers {} and {} differ only in case", quote(id()), quote(other.id())));
    }
    const std::string_view useless = why_unique_keys_are_useless(container->key());
    if (!container->unique_keys.empty() && !useless.empty()) warnings.emplace_back(useless);
    return warnings;
}

std::optional<Throughput> Container::throughput() const {
    const auto container = state_->items.describe();
    return container->shares_throughput ? std::nullopt : std::optional(container->throughput);
}

void Container::set_throughput(Throughput throughput) const {
    state_->account->catalog_to_change().set_container_throughput(state_->resource, throughput);
}

ChangeFeedPage ItemOperations::read_changes(const ChangeFeedOptions& options) const {
    engine::WriteBan::check();
    const store::ContainerStore& items = state_->items;
    // The history records an expiry only when the item is purged, so purge first.
    if (options.mode == ChangeFeedOptions::Mode::AllVersionsAndDeletes) items.purge();

    const auto snapshot =
        items.store().settled_snapshot(store::container_prefix(store::container_number(state_->resource)));
    const auto container = items.describe(*snapshot);
    const PartitionKey& prefix = engine::narrower_of(container->key(), prefix_, options.partition_key);
    const partition::Range range = partition::to_range(container->key(), prefix, options.range);
    const auto partitions = container->partitions.overlapping(range);
    state_->account->throttle.admit(*container, partitions);
    ChangeFeedPage page = store::read_changes(
        {*snapshot, *container, items.store().has_global_transactions(), items.now()}, range, options);
    state_->note_position(snapshot->stable_position());
    state_->account->throttle.spend(*container, partitions, page.request_charge);
    return page;
}

LoadResult Container::import_items(const std::vector<ImportSource>& sources, const ImportOptions& options) const {
    engine::WriteBan::check();
    return with_splits_finished(*state_, store::import_items(state_->items, sources, options));
}

LoadResult Container::copy_to(const Container& destination, const CopyOptions& options) const {
    engine::WriteBan::check();
    const engine::ContainerState& target = *destination.state_;
    return with_splits_finished(target, store::copy_items(state_->items, target.items, options));
}

std::uint64_t Container::purge_expired() const {
    state_->account->catalog_to_change().finisher().finish_earlier(store::container_number(state_->resource));
    return state_->items.purge();
}

std::vector<PhysicalPartition> Container::partitions() const {
    finish_splits(*state_);
    return to_public(state_->items.describe()->partitions.partitions());
}

Usage Container::usage(const FeedRange& range) const {
    return engine::read_statistics(*this, range, 0).usage;
}

void engine::scan_items(const Container& container, const partition::Range& range,
                        const std::function<bool(const ScannedItem&)>& visit) {
    const ContainerState& state = *Access::state(container);
    const auto snapshot = state.items.store().deferred_snapshot({});
    const auto description = state.items.describe(*snapshot);
    const store::KeyRange keys = description->layout.item_keys(range);
    state.pin(*snapshot, {&keys, 1});
    if (keys.begin >= keys.end) return;

    const store::Seconds now = state.items.now();
    const auto cursor = snapshot->scan(KeySpace::Items, keys.begin, keys.end);
    for (StoreEntry row; cursor->next(row);) {
        const store::StoredItem item(row.value);
        if (store::has_expired(*description, item, now)) continue;
        if (!visit({description->layout.effective_key_of(row.key), item.body(), item.text_size()})) return;
    }
}

engine::RangeStatistics engine::read_statistics(const Container& container, const FeedRange& range,
                                                std::size_t largest) {
    const ContainerMetadata metadata = read_metadata(container);
    RangeStatistics found;
    std::string current_key;
    std::pair<Json, std::uint64_t> current;
    const auto rank_current = [&] {
        if (!current.first.is_defined()) return;
        const auto is_smaller = [&](const auto& other) { return other.second < current.second; };
        found.largest.insert(std::ranges::find_if(found.largest, is_smaller), current);
        if (found.largest.size() > largest) found.largest.pop_back();
    };
    scan_items(container, partition::to_range(metadata.key, {}, range), [&](const ScannedItem& item) {
        if (item.effective_key != current_key) {
            current_key = item.effective_key;
            ++found.usage.logical_partitions;
            rank_current();
            if (largest > 0) current = {partition::to_json(metadata.key.key_of(item.body)), 0};
        }
        ++found.usage.items;
        found.usage.bytes += item.bytes;
        current.second += item.bytes;
        return true;
    });
    rank_current();
    return found;
}

KeyLocation Container::locate(const PartitionKey& key_or_prefix) const {
    finish_splits(*state_);
    const auto container = state_->items.describe();
    const partition::Range range = partition::to_range(container->key(), key_or_prefix, {});
    return {partition::to_hex(range.begin), to_feed_range(range), to_public(container->partitions.overlapping(range))};
}

engine::ContainerMetadata engine::read_metadata(const Container& container) {
    const store::ContainerStore& items = Access::state(container)->items;
    const auto snapshot = items.store().latest();
    auto description = items.describe(*snapshot);
    return {.definition = description->properties.definition,
            .key = description->key(),
            .partitions = description->partitions,
            .rid = description->rid,
            .self = description->self,
            .version = description->version,
            .owner = std::move(description)};
}

std::uint64_t engine::last_lsn(const Container& container, const partition::PhysicalPartition& partition) {
    const ContainerState& state = *Access::state(container);
    if (!state.items.store().has_global_transactions()) return state.last_position;
    const auto snapshot = state.items.store().latest();
    return store::read_partition_count(*snapshot, *state.items.describe(*snapshot), partition).last.lsn;
}

bool engine::is_ahead_of(const Container& container, const partition::PhysicalPartition& partition, std::uint64_t lsn) {
    return Access::state(container)->items.store().has_global_transactions() && lsn > last_lsn(container, partition);
}

std::optional<std::uint64_t> engine::items_version(const Container& container,
                                                   const partition::PhysicalPartition& partition) {
    const store::ContainerStore& items = Access::state(container)->items;
    if (!items.store().has_global_transactions() || items.describe()->properties.default_ttl) return std::nullopt;
    return last_lsn(container, partition);
}

void engine::await_splits(const Container& container, std::chrono::milliseconds patience) {
    const ContainerState& state = *Access::state(container);
    state.account->catalog.splitter().await(*state.items.describe(), patience);
}

Json engine::complete_definition(const ContainerProperties& properties) {
    return store::complete_definition(properties);
}

}  // namespace orrery
