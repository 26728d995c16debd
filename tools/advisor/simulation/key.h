#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/partition/key_definition.h"

namespace orrery::advisor {

/// A partition key that is being considered.
///
/// In a *synthetic* key, the first level is a new property that the application makes from the first two `sources`:
/// their values joined by a hyphen or, if there are `buckets`, the first value and a hash of the second.
struct Key {
    /// Reads "/a,/b", "/a+/b" or "/a+/b%16,/c". Throws Error{BadRequest} naming the fault.
    static Key parse(std::string_view text);
    /// The text that `parse` reads, with a space after each comma.
    std::string text() const;

    std::size_t levels() const { return sources.size() - (is_synthetic ? 1 : 0); }
    /// The paths of the container's definition.
    std::vector<std::string> paths() const;
    /// What the application has to write, in a sentence; empty unless the key is synthetic.
    std::string recipe() const;

    bool operator==(const Key&) const = default;

    std::vector<partition::KeyPath> sources;  ///< The properties that the key is made of: one to three.
    bool is_synthetic = false;
    std::size_t buckets = 0;
};

inline constexpr std::size_t max_buckets = 1024;

}  // namespace orrery::advisor
