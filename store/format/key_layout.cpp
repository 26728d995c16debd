#include "store/format/key_layout.h"

#define XXH_INLINE_ALL
#include <cassert>

#include <xxhash.h>

#include "core/partition/effective_key.h"

namespace orrery::store {
namespace {

/// With the longest effective key and a commit position added, a key still fits `max_store_key_size`.
constexpr std::size_t max_whole_key_part = 256;

}  // namespace

KeyRange KeyRange::under(std::string_view prefix) {
    assert(prefix.find_first_not_of('\xFF') != std::string_view::npos);
    std::string end(prefix.substr(0, prefix.find_last_not_of('\xFF') + 1));
    end.back() = static_cast<char>(static_cast<unsigned char>(end.back()) + 1);
    return {std::string(prefix), std::move(end)};
}

void append_key_part(std::string_view name, std::string& key) {
    key += name.substr(0, max_whole_key_part);
    if (name.size() <= max_whole_key_part) return;
    const XXH128_hash_t hash = XXH3_128bits(name.data(), name.size());
    bytes::append_ordered(key, hash.high64);
    bytes::append_ordered(key, hash.low64);
}

std::string container_prefix(ContainerNumber container) {
    std::string prefix;
    bytes::append_ordered(prefix, container);
    return prefix;
}

std::string commit_prefix(std::string_view container_prefix, CommitPosition position) {
    assert(container_prefix.size() == container_prefix_size);
    std::string prefix(container_prefix);
    bytes::append_ordered(prefix, position);
    return prefix;
}

KeyLayout::KeyLayout(ContainerNumber container, partition::KeyDefinition definition)
    : prefix_(container_prefix(container)), definition_(std::move(definition)) {}

std::string KeyLayout::item_key(std::string_view effective_key, std::string_view id) const {
    std::string key;
    key.reserve(prefix_.size() + effective_key.size() + id.size());
    key.append(prefix_).append(effective_key);
    append_key_part(id, key);
    return key;
}

void KeyLayout::append_partition_prefix(const partition::KeyComponents& key, std::string& out) const {
    assert(key.size() == definition_.levels());
    out += prefix_;
    partition::append_effective_key(definition_.version(), key, out);
}

KeyRange KeyLayout::item_keys(const partition::Range& range) const {
    return {bound(range.begin), bound(std::max(range.begin, range.end))};
}

std::string_view KeyLayout::partition_prefix_of(std::string_view item_key) const {
    assert(item_key.starts_with(prefix_));
    const std::size_t size = partition::effective_key_size(definition_, item_key.substr(container_prefix_size));
    return item_key.substr(0, container_prefix_size + size);
}

std::string KeyLayout::bound(std::string_view effective_key) const {
    const std::size_t full_size = partition::effective_key_size(definition_, effective_key);
    if (effective_key.size() <= full_size) return prefix_ + std::string(effective_key);
    // A bound that is longer than a full key lies past all of that key's items, whatever their ids.
    return prefix_ + std::string(effective_key.substr(0, full_size)) + '\xFF';
}

}  // namespace orrery::store
