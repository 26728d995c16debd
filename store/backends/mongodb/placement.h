#pragma once

// Where entries lie in the cluster. Each is one document:
//
//   _id  a digit for the key space, then the key in hexadecimal, which sorts as the bytes do (binary data does not)
//   p    the shard key: the effective partition key in hexadecimal, a dot, and the container number
//   v    the value
//   f    for an item, its searchable values: see searchable.h
//
// All entries of a logical partition, in every key space, have the same `p`, and MongoDB never divides one value of a
// shard key. The hash comes before the container, so that a new container is presplit over the shards from its first
// item.

#include <map>
#include <optional>
#include <shared_mutex>
#include <string>
#include <string_view>

#include "orrery/item_store.h"
#include "store/backends/mongodb/client/document.h"
#include "store/format/key_layout.h"

namespace orrery::store::mongodb {

inline constexpr const char* catalog_collection = "orrery_catalog";  ///< Small, and not sharded.
inline constexpr const char* entries_collection = "orrery_entries";  ///< The other key spaces.

inline const char* collection_of(KeySpace space) {
    return space == KeySpace::Catalog ? catalog_collection : entries_collection;
}

std::string document_id(KeySpace space, std::string_view key);
KeySpace space_of(std::string_view document_id);
void decode_key(std::string_view document_id, std::string& key);

/// The shard key of the logical partition with this partition prefix.
std::string shard_key_of(std::string_view partition_prefix);

/// A range of keys, and what is known of their shard keys.
struct PlacedRange {
    /// A filter for the range's documents from the key `from` on. It bounds the shard key where it can, so that a
    /// router asks only the shards that may hold any.
    Document filter(std::string_view from) const;

    KeySpace space;
    KeyRange keys;
    std::optional<std::string> only_shard_key{};
    std::optional<KeyRange> shard_keys{};
};

/// Options for a find that gives `_id` and `v` in order of key.
Document in_key_order();

/// Computes shard keys. Finding the effective partition key within a key needs the container's key definition, which
/// never changes, and so is read from `catalog` once. It is safe to share between threads.
class Placement {
public:
    std::string shard_key(const StoreSnapshot& catalog, KeySpace space, std::string_view key);
    PlacedRange place(const StoreSnapshot& catalog, KeySpace space, KeyRange keys);

private:
    /// Returns null if the key belongs to no container.
    const partition::KeyDefinition* definition(const StoreSnapshot& catalog, std::string_view key);

    std::shared_mutex mutex_;
    std::map<ContainerNumber, partition::KeyDefinition> definitions_;
};

}  // namespace orrery::store::mongodb
