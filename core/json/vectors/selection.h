#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace orrery::json {

class Arena;

/// The number of a row in a batch, or of an entry in a column.
using Index = std::uint32_t;
/// Indexes that are worked on together, in one vector register where the processor has such.
using EightIndexes [[gnu::vector_size(8 * sizeof(Index))]] = Index;

/// A sequence of indexes: either a range, or a borrowed list, which may repeat an index.
class Selection {
public:
    Selection() = default;
    Selection(const Index* list, std::size_t size) : list_(list), size_(static_cast<Index>(size)) {}
    Selection(std::span<const Index> list) : Selection(list.data(), list.size()) {}

    /// The `size` indexes from `first` on.
    static Selection range(std::size_t first, std::size_t size) {
        Selection selection(nullptr, size);
        selection.first_ = static_cast<Index>(first);
        return selection;
    }

    std::size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    bool is_range() const { return list_ == nullptr; }
    Index operator[](std::size_t position) const {
        return list_ != nullptr ? list_[position] : first_ + static_cast<Index>(position);
    }

    Selection slice(std::size_t first, std::size_t size) const {
        return is_range() ? range(first_ + first, size) : Selection(list_ + first, size);
    }

    /// The indexes at `positions` of this selection. The result may borrow from both.
    Selection take(Selection positions, Arena& arena) const;

    /// Calls `visit(position, index)` for each, in loops that the compiler can vectorise.
    template <typename Visit>
    void for_each(Visit visit) const {
        const std::size_t size = size_;
        if (const Index* const list = list_) {
#pragma GCC unroll 4
            for (std::size_t i = 0; i < size; ++i) visit(i, std::size_t{list[i]});
        } else {
            for (std::size_t i = 0, first = first_; i < size; ++i) visit(i, first + i);
        }
    }

private:
    const Index* list_ = nullptr;
    Index first_ = 0;
    Index size_ = 0;
};

}  // namespace orrery::json
