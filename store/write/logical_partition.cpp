#include "store/write/logical_partition.h"

#include <cassert>
#include <utility>
#include <vector>

#include "store/format/scan.h"

namespace orrery::store {

void LogicalPartition::open(std::string_view prefix, bool known_empty) {
    if (prefix == prefix_) return;
    close();
    prefix_ = prefix;
    size_ = {};
    is_large_ = false;
    if (known_empty) return;

    if (const auto stored = transaction_.get(KeySpace::Usage, prefix)) {
        size_ = bytes::load<PartitionSize>(stored->data());
        is_large_ = true;
        return;
    }
    for_each_entry(transaction_, KeySpace::Items, KeyRange::under(prefix), [&](const StoreEntry& entry) {
        ++size_.items;
        size_.bytes += StoredItem(entry.value).text_size();
    });
}

void LogicalPartition::record(const RowChange& change) {
    assert(!prefix_.empty() && change.key.starts_with(prefix_));
    changed_ = true;
    if (change.before) size_ = {size_.items - 1, size_.bytes - change.before->text_size()};
    if (change.after) size_ = {size_.items + 1, size_.bytes + change.after->text_size()};

    if (!is_large_) {
        if (size_.items > max_small_partition_items) index_every_row();
    } else if (!change.after) {
        transaction_.erase(KeySpace::ResourceIds, rid_key(prefix_, change.before->rid_number()));
    } else if (!change.before) {
        index(change.key, change.after->rid_number());
    }
}

void LogicalPartition::close() {
    if (!std::exchange(changed_, false) || !is_large_) return;
    if (size_.items == 0) {
        is_large_ = false;
        return transaction_.erase(KeySpace::Usage, prefix_);
    }
    std::string value;
    bytes::append(value, size_);
    transaction_.put(KeySpace::Usage, prefix_, value);
}

void LogicalPartition::index(std::string_view item_key, std::uint64_t rid_number) {
    transaction_.put(KeySpace::ResourceIds, rid_key(prefix_, rid_number), item_key.substr(prefix_.size()));
}

void LogicalPartition::index_every_row() {
    std::vector<std::pair<std::string, std::uint64_t>> rows;
    for_each_entry(transaction_, KeySpace::Items, KeyRange::under(prefix_), [&](const StoreEntry& entry) {
        rows.emplace_back(entry.key, StoredItem(entry.value).rid_number());
    });
    for (const auto& [key, rid_number] : rows) index(key, rid_number);
    is_large_ = true;
}

bool holds_at_least(const StoreSnapshot& snapshot, std::string_view partition_prefix, std::int64_t count) {
    assert(count > max_small_partition_items);
    const auto stored = snapshot.get(KeySpace::Usage, partition_prefix);
    return stored && bytes::load<PartitionSize>(stored->data()).items >= count;
}

std::string rid_key(std::string_view partition_prefix, std::uint64_t rid_number) {
    std::string key(partition_prefix);
    bytes::append_ordered(key, rid_number);
    return key;
}

std::optional<std::string> find_key_by_rid(const StoreSnapshot& snapshot, std::string_view partition_prefix,
                                           std::uint64_t rid_number) {
    if (const auto rest = snapshot.get(KeySpace::ResourceIds, rid_key(partition_prefix, rid_number))) {
        return std::string(partition_prefix).append(*rest);
    }
    std::optional<std::string> key;
    const auto compare = [&](const StoreEntry& entry) {
        if (StoredItem(entry.value).rid_number() == rid_number) key = entry.key;
    };
    for_each_entry(snapshot, KeySpace::Items, KeyRange::under(partition_prefix), compare, max_small_partition_items);
    return key;
}

}  // namespace orrery::store
