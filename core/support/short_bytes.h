#pragma once

// Inline copying and comparison for short strings, which most names and values are. It avoids a library call.

#include <compare>
#include <cstdint>

#include "core/support/bytes.h"

namespace orrery::bytes {

/// Returns the end of the copy.
[[gnu::always_inline]] inline char* copy(std::string_view from, char* to) {
    const char* const first = from.data();
    const std::size_t size = from.size();
    const auto copy_both_ends = [&](std::size_t width) {
        std::memcpy(to, first, width);
        std::memcpy(to + size - width, first + size - width, width);
    };
    if (size > 32) {
        std::memcpy(to, first, size);
    } else if (size > 16) {
        copy_both_ends(16);
    } else if (size >= 8) {
        copy_both_ends(8);
    } else if (size >= 4) {
        copy_both_ends(4);
    } else if (size > 0) {
        copy_both_ends(1);
        to[size / 2] = first[size / 2];
    }
    return to + size;
}

[[gnu::always_inline]] inline bool equal(std::string_view left, std::string_view right) {
    const std::size_t size = left.size();
    const auto agree_at_both_ends = [&]<typename Word>(Word) {
        const std::size_t last = size - sizeof(Word);
        return load<Word>(left.data()) == load<Word>(right.data()) &&
               load<Word>(&left[last]) == load<Word>(&right[last]);
    };
    if (size != right.size()) return false;
    if (size > 16) return left == right;
    if (size >= 8) return agree_at_both_ends(std::uint64_t{});
    if (size >= 4) return agree_at_both_ends(std::uint32_t{});
    return size == 0 || (agree_at_both_ends(char{}) && left[size / 2] == right[size / 2]);
}

/// The first eight bytes, padded with zeros, as a number that sorts as they do.
[[gnu::always_inline]] inline std::uint64_t lead(std::string_view text) {
    const char* const at = text.data();
    const std::size_t size = text.size();
    if (size >= 8) return __builtin_bswap64(load<std::uint64_t>(at));
    if (size >= 4)
        return __builtin_bswap64(load<std::uint32_t>(at) | std::uint64_t{load<std::uint32_t>(at + size - 4)}
                                                               << 8 * (size - 4));
    std::uint64_t digits = 0;
    for (std::size_t i = 0; i < size; ++i) digits |= std::uint64_t{load<std::uint8_t>(at + i)} << (56 - 8 * i);
    return digits;
}

/// Computes `left <=> right`. The first few bytes usually decide the result.
[[gnu::always_inline]] inline std::strong_ordering compare(std::string_view left, std::string_view right) {
    const std::strong_ordering order = lead(left) <=> lead(right);
    return std::is_neq(order) ? order : left <=> right;
}

}  // namespace orrery::bytes
