#pragma once

#include <span>
#include <vector>

#include "store/tiles/column.h"

namespace orrery::executor {

/// Sorts rows of a tile into buckets, in each of which the rows agree in the codes of some columns. Rows that agree may
/// still be in several buckets.
class RowBuckets {
public:
    using Number = std::uint16_t;

    /// Codes have 16 bits, and this many fit one number.
    static constexpr std::size_t max_columns = 4;

    void fill(std::span<const store::tiles::Column> columns, std::span<const store::tiles::RowNumber> rows);

    /// The number of rows in each bucket, which may be 0.
    std::span<const std::uint32_t> sizes() const { return sizes_; }
    store::tiles::RowNumber some_row_of(std::size_t bucket) const { return some_rows_[bucket]; }
    /// The bucket of each of the rows.
    const Number* numbers() const { return numbers_.data(); }
    /// Buckets come in runs of this many, whose rows all agree.
    std::size_t lanes() const { return lanes_; }

private:
    struct Known {
        std::uint64_t combination;
        Number bucket;
    };

    template <typename Choose>
    void place_rows(std::span<const store::tiles::Column> columns, std::span<const store::tiles::RowNumber> rows,
                    const Choose& bucket_for);

    std::size_t lanes_ = 1;
    std::vector<std::uint32_t> sizes_;
    std::vector<store::tiles::RowNumber> some_rows_;
    std::vector<Number> numbers_;
    std::vector<std::uint64_t> leading_codes_;
    std::vector<Known> known_;
};

}  // namespace orrery::executor
