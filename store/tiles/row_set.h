#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "store/tiles/format.h"

namespace orrery::store::tiles {

/// Some of a tile's rows, as a bit for each.
struct RowSet {
    static constexpr std::size_t word_size = 64;
    static constexpr std::size_t word_count = max_tile_rows / word_size;
    /// What `first_from` gives when there is no such row.
    static constexpr std::size_t none = max_tile_rows;

    /// The rows from `begin` up to but not including `end`.
    static RowSet between(std::size_t begin, std::size_t end) {
        const auto below = [](std::size_t row, std::size_t word) {
            const std::size_t bits = row - std::min(row, word * word_size);
            return bits >= word_size ? ~std::uint64_t{0} : (std::uint64_t{1} << bits) - 1;
        };
        RowSet rows;
        for (std::size_t word = begin / word_size; word * word_size < end; ++word)
            rows.words[word] = below(end, word) & ~below(begin, word);
        return rows;
    }

    bool contains(std::size_t row) const { return (words[row / word_size] >> row % word_size & 1) != 0; }
    void insert(std::size_t row, bool really = true) {
        words[row / word_size] |= std::uint64_t{really} << row % word_size;
    }
    void erase(std::size_t row) { words[row / word_size] &= ~(std::uint64_t{1} << row % word_size); }

    bool empty() const { return first_from(0) == none; }
    std::size_t size() const;

    std::size_t first_from(std::size_t row) const {
        for (std::uint64_t wanted = ~std::uint64_t{0} << row % word_size; row < none; wanted = ~std::uint64_t{0}) {
            const std::size_t word = row / word_size;
            if ((words[word] & wanted) != 0)
                return word * word_size + static_cast<std::size_t>(std::countr_zero(words[word] & wanted));
            row = (word + 1) * word_size;
        }
        return none;
    }

    /// In ascending order.
    template <typename Visit>
    void for_each(const Visit& visit) const {
        for (std::size_t word = 0; word < word_count; ++word) {
            for (std::uint64_t bits = words[word]; bits != 0; bits &= bits - 1)
                visit(word * word_size + static_cast<std::size_t>(std::countr_zero(bits)));
        }
    }
    /// Replaces the content of `rows`.
    void list(std::vector<RowNumber>& rows) const;

    RowSet& operator&=(const RowSet& other) {
        for (std::size_t word = 0; word < word_count; ++word) words[word] &= other.words[word];
        return *this;
    }
    RowSet& operator|=(const RowSet& other) {
        for (std::size_t word = 0; word < word_count; ++word) words[word] |= other.words[word];
        return *this;
    }
    RowSet& operator-=(const RowSet& other) {
        for (std::size_t word = 0; word < word_count; ++word) words[word] &= ~other.words[word];
        return *this;
    }
    friend RowSet operator-(RowSet left, const RowSet& right) { return left -= right; }

    std::array<std::uint64_t, word_count> words{};
};

}  // namespace orrery::store::tiles
