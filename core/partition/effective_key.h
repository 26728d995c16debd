#pragma once

// An effective partition key is the service's hash of a partition key. Items are placed and ordered by it.
//
// Here it is raw bytes, compared as unsigned; hexadecimal is only for display and for the wire. The effective key of a
// key prefix is a prefix of the effective keys under it. That of a full key is never a prefix of another.

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "core/json/value.h"
#include "core/partition/key_definition.h"
#include "core/partition/range.h"

namespace orrery::partition {

/// The bytes that each level takes in version 2.
inline constexpr std::size_t level_size = 16;
/// The size of the longest effective key. That is a version 1 key, which holds the hash and a truncated string.
inline constexpr std::size_t max_effective_key_size = 112;

/// Appends the effective key of a full key or a prefix, and allocates only if `out` must grow. Arrays and objects
/// hash as undefined, and -0 as 0.
void append_effective_key(HashVersion version, std::span<const json::Value> key, std::string& out);
std::string effective_key(HashVersion version, std::span<const json::Value> key);

/// The length of the full effective key with which `bytes` begin.
std::size_t effective_key_size(const KeyDefinition& definition, std::string_view bytes);

/// Where part `index` begins when the hash space is cut into `count` equal parts; `0 < index < count`.
std::string equal_boundary(HashVersion version, std::size_t index, std::size_t count);

/// Returns the boundary that halves the hash space of `range`, or an empty string if the range is too narrow. The
/// boundary has one level, so it never separates keys with the same first component.
std::string middle_of(HashVersion version, const Range& range);

/// Returns upper-case hexadecimal digits.
std::string to_hex(std::string_view bytes);
/// Throws Error{BadRequest} unless `hex` is pairs of hexadecimal digits.
std::string from_hex(std::string_view hex);

}  // namespace orrery::partition
