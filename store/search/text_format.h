#pragma once

// The bytes of the full-text index of one path in one tile. An *entry* is a value of that path, numbered as in its
// column.
//
//   header | lengths | directory | bucket...
//
// A word is in the bucket that the hash of its stem chooses. The directory has a Section for each bucket, so a look-up
// reads and checks little more than the word's own record. All numbers in a record are varints:
//
//   (stem) (text count, (impacts) (postings) positions)            where (x) is x after its size in bytes
//
// A *posting* is twice the distance from the entry of the posting before it, plus 1 if the word occurs once. Otherwise
// the number of occurrences follows. The *positions* give, for each posting in turn, the distances between its words in
// the text. An *impact* is a number of occurrences and the length of the shortest text with that many. No text scores
// higher than the best of a word's impacts.

#include <bit>
#include <cstdint>
#include <string_view>

#include "core/support/hash.h"
#include "core/support/short_bytes.h"
#include "store/format/section.h"

namespace orrery::store::search {

struct [[gnu::packed]] TextHeader {
    std::uint64_t word_count;
    std::uint32_t entry_count;
    std::uint32_t text_count;  ///< The entries that are strings.
    std::uint32_t bucket_count;
    std::uint32_t directory_at;
    /// Four bytes for each entry: 0 unless it is a string, and then 1 more than its words. Empty if none is a string.
    Section lengths;
};

inline std::size_t bucket_of(std::string_view stem, std::size_t bucket_count) {
    return (support::quick_hash(stem) >> 32) * bucket_count >> 32;
}

/// A varint has seven bits in each byte, low ones first. The top bit says that more follow.
inline constexpr std::size_t max_varint_size = 5;

constexpr std::size_t varint_size(std::size_t number) {
    return (std::bit_width(number | 1) + 6) / 7;
}

/// Each `put` returns where its bytes end.
inline char* put_varint(char* at, std::size_t number) {
    for (; number >= 0x80; number >>= 7) *at++ = static_cast<char>(number | 0x80);
    *at = static_cast<char>(number);
    return at + 1;
}

/// Reads 0 from empty bytes, so no reader of a record can pass its end.
inline std::uint32_t take_varint(std::string_view& bytes) {
    std::uint32_t number = 0;
    for (unsigned shift = 0; shift < 32 && !bytes.empty(); shift += 7) {
        const auto byte = static_cast<std::uint8_t>(bytes.front());
        bytes.remove_prefix(1);
        number |= std::uint32_t{byte & 0x7FU} << shift;
        if (byte < 0x80) break;
    }
    return number;
}

inline std::size_t sized_size(std::string_view text) {
    return varint_size(text.size()) + text.size();
}

inline char* put_sized(char* at, std::string_view text) {
    return bytes::copy(text, put_varint(at, text.size()));
}

inline std::string_view take_sized(std::string_view& bytes) {
    const std::size_t size = take_varint(bytes);
    const std::string_view taken = bytes.substr(0, size);
    bytes.remove_prefix(taken.size());
    return taken;
}

}  // namespace orrery::store::search
