#pragma once

// The keys under which a container's items are stored. docs/storage-format.md has every key space.
//
//   item key = container number | effective partition key | id
//              `------- partition prefix ------------'

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/partition/key_definition.h"
#include "core/partition/range.h"
#include "orrery/item_store.h"

namespace orrery::store {

/// Identifies a container within its account. A number is never reused.
using ContainerNumber = std::uint32_t;
inline constexpr std::size_t container_prefix_size = sizeof(ContainerNumber);

/// Keys of the store from `begin` up to but not including `end`.
struct KeyRange {
    /// Every key that starts with `prefix`, which must have a byte other than FF.
    static KeyRange under(std::string_view prefix);

    bool contains(std::string_view key) const { return begin <= key && key < end; }

    std::string begin;
    std::string end;
};

/// Appends `name` to a key. A name may be longer than a key can be, so a long one is stored as its start and a hash.
void append_key_part(std::string_view name, std::string& key);

/// Builds the keys of one container, and takes them apart.
class KeyLayout {
public:
    KeyLayout(ContainerNumber container, partition::KeyDefinition definition);

    /// The prefix of all the container's keys, in every key space but the catalogue.
    const std::string& prefix() const { return prefix_; }
    const partition::KeyDefinition& definition() const { return definition_; }

    std::string item_key(std::string_view effective_key, std::string_view id) const;
    /// Appends the partition prefix of a full key.
    void append_partition_prefix(const partition::KeyComponents& key, std::string& out) const;

    /// The keys of exactly the items whose effective keys lie in `range`.
    KeyRange item_keys(const partition::Range& range = {}) const;

    /// Each returns a view of a part of `item_key`.
    std::string_view partition_prefix_of(std::string_view item_key) const;
    std::string_view effective_key_of(std::string_view item_key) const {
        return partition_prefix_of(item_key).substr(container_prefix_size);
    }

private:
    std::string bound(std::string_view effective_key) const;

    std::string prefix_;
    partition::KeyDefinition definition_;
};

std::string container_prefix(ContainerNumber container);

/// Where the entries of one commit begin, in KeySpace::Changes and KeySpace::History.
std::string commit_prefix(std::string_view container_prefix, CommitPosition position);
inline constexpr std::size_t commit_prefix_size = container_prefix_size + sizeof(CommitPosition);

}  // namespace orrery::store
