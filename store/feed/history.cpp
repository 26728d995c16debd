#include "store/feed/history.h"

#include <cassert>

#include "store/format/counters.h"
#include "store/format/scan.h"

namespace orrery::store {
namespace {

Operation operation_of(const RowChange& change, Seconds now) {
    if (change.after) return change.before ? Operation::Replace : Operation::Create;
    return change.before->is_expired(now) ? Operation::Expire : Operation::Delete;
}

std::vector<std::string> outdated_keys(const StoreSnapshot& snapshot, const ContainerDescription& container,
                                       Seconds now, std::size_t limit) {
    const KeyRange range = KeyRange::under(container.layout.prefix());
    const auto cursor = snapshot.scan(KeySpace::History, range.begin, range.end);
    std::vector<std::string> keys;
    for (StoreEntry entry; keys.size() < limit && cursor->next(entry);) {
        if (HistoryEntry::decode(entry).is_retained(container, now)) break;
        keys.emplace_back(entry.key);
    }
    return keys;
}

}  // namespace

HistoryEntry HistoryEntry::decode(const StoreEntry& entry) {
    return {.position = bytes::load_ordered<CommitPosition>(&entry.key[container_prefix_size]),
            .key_in_container = entry.key.substr(commit_prefix_size + sizeof(std::uint32_t)),
            .header = bytes::load<HistoryHeader>(entry.value.data()),
            .item = StoredItem(entry.value.substr(sizeof(HistoryHeader)))};
}

bool HistoryEntry::is_retained(const ContainerDescription& container, Seconds now) const {
    return std::chrono::seconds(std::int64_t{now} - header.timestamp) <= container.properties.change_feed_retention;
}

void append_history(StoreTransaction& transaction, const RowChange& change, std::uint32_t number, Seconds now) {
    assert(!change.after || change.after->position() == transaction.position());
    std::string key = commit_prefix(change.key.substr(0, container_prefix_size), transaction.position());
    bytes::append_ordered(key, number);
    key += change.key.substr(container_prefix_size);

    std::string value;
    bytes::append(value, HistoryHeader{operation_of(change, now), now, change.before ? change.before->position() : 0});
    value += (change.after ? change.after : change.before)->row();
    transaction.put(KeySpace::History, key, value);
}

bool has_outdated_history(const StoreSnapshot& snapshot, const ContainerDescription& container, Seconds now) {
    return !outdated_keys(snapshot, container, now, 1).empty();
}

void trim_history(StoreTransaction& transaction, const ContainerDescription& container, Seconds now,
                  std::size_t limit) {
    const std::vector<std::string> keys = outdated_keys(transaction, container, now, limit);
    if (keys.empty()) return;
    for (const std::string& key : keys) transaction.erase(KeySpace::History, key);
    const auto last =
        static_cast<std::int64_t>(bytes::load_ordered<CommitPosition>(&keys.back()[container_prefix_size]));
    const Counter floor = Counter::history_floor(container);
    floor.set(transaction, std::max(floor.get(transaction), last));
}

}  // namespace orrery::store
