#pragma once

// The bytes of the vector index of one path in one tile.
//
//   header | axis | slots | (summary, codes)...
//
// Embeddings mostly point one way. The *axis* is the mean of their directions, in floats, and a vector is a multiple of
// it plus a *rest* at right angles to it. The rest is rounded to whole multiples of a scale, which are its *codes* of
// one byte each. A vector's summary says how much that rounding lost, so a search gets a range that is sure to hold the
// true distance. Each entry has a *slot* of four bytes, with the number of its vector.

#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>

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
    double length;      ///< Of the vector. It is 0 unless `has_usual_length`, and nothing is then known.
    double along_axis;  ///< The multiple of the axis.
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

/// The same on every processor, unlike the kernels of VectorDistance.
inline double dot_product(std::span<const double> left, std::span<const double> right) {
    // Several sums go on side by side, since each addition has to wait for the one before it.
    std::array<double, 8> sums{};
    std::size_t at = 0;
    for (; at + sums.size() <= left.size(); at += sums.size()) {
        for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += left[at + i] * right[at + i];
    }
    for (; at < left.size(); ++at) sums[0] += left[at] * right[at];
    return std::accumulate(sums.begin(), sums.end(), 0.0);
}

/// Writes the rest of `vector`, and returns its multiple of `axis`, whose dot product with itself is `axis_square`.
inline double split(std::span<const double> vector, std::span<const double> axis, double axis_square,
                    std::span<double> rest) {
    const double along = axis_square > 0 ? dot_product(vector, axis) / axis_square : 0;
    for (std::size_t i = 0; i < vector.size(); ++i) rest[i] = vector[i] - along * axis[i];
    return along;
}

}  // namespace orrery::store::search
