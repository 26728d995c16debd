#pragma once

// The bytes of the vector index of one path in one tile.
//
//   header | centre | slots | (summary, codes)...
//
// The *centre* is the mean of the vectors, in floats. What a vector differs from it by is rounded to whole multiples of
// a scale, which are its *codes* of one byte each. Its summary says how much that rounding lost, so a search gets a
// range that is sure to hold the true distance. Each entry has a *slot* of four bytes, with the number of its vector.

#include <cstddef>
#include <cstdint>

#include "store/format/section.h"

namespace orrery::store::search {

struct [[gnu::packed]] VectorHeader {
    std::uint32_t dimensions;
    std::uint32_t entry_count;
    std::uint32_t vector_count;
    Section content;  ///< All that follows the header. It is empty if there is no vector.
};

/// The slot of an entry that is not an array of `dimensions` numbers.
inline constexpr std::uint32_t no_vector = 0xFFFFFFFF;

struct [[gnu::packed]] VectorSummary {
    double length;          ///< Of the vector. It is 0 unless `has_usual_length`, and nothing is then known.
    double centre_product;  ///< The dot product of the vector and the centre.
    float scale;
    float error;  ///< At least the length of what the rounding lost.
};

inline constexpr int greatest_code = 127;

/// Codes are followed by zeros up to a whole number of blocks, which a processor multiplies at once.
inline constexpr std::size_t codes_per_block = 32;
constexpr std::size_t padded(std::size_t dimensions) {
    return (dimensions + codes_per_block - 1) / codes_per_block * codes_per_block;
}

/// Within these lengths no product overflows, and what underflows is less than the rounding that is allowed for.
constexpr bool has_usual_length(double length) {
    return length >= 1e-15 && length <= 1e15;
}

}  // namespace orrery::store::search
