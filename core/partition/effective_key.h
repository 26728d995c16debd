#pragma once

// Effective partition keys: the service's hash of a key, by which items are placed and ordered.
//
// They are raw bytes here, compared as unsigned, and hexadecimal only for people and for the wire. The effective key
// of a prefix is a prefix of those of its full keys; no full key's is a prefix of another's.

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
/// In version 1: the hash and a shortened string.
inline constexpr std::size_t max_effective_key_size = 112;

/// Appends the effective key of a full key or a prefix, and allocates only if `out` must grow. Arrays and objects
/// hash as undefined, and -0 as 0.
void append_effective_key(HashVersion version, std::span<const json::Value> key, std::string& out);
std::string effective_key(HashVersion version, std::span<const json::Value> key);

/// The length of the full effective key with which `bytes` begin.
std::size_t effective_key_size(const KeyDefinition& definition, std::string_view bytes);

/// Where part `index` begins when the hash space is cut into `count` equal parts; `0 < index < count`.
std::string equal_boundary(HashVersion version, std::size_t index, std::size_t count);

/// A boundary that halves the hash space of `range`, for splitting a partition whatever it holds. It has one level, so
/// it divides no prefix. Empty if the range is too narrow to have one.
std::string middle_of(HashVersion version, const Range& range);

/// In upper case.
std::string to_hex(std::string_view bytes);
/// Throws Error{BadRequest} unless `hex` is pairs of hexadecimal digits.
std::string from_hex(std::string_view hex);

}  // namespace orrery::partition
