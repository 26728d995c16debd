#include "executor/row_buckets.h"

#include <bit>

namespace orrery::executor {
namespace {

using store::tiles::Code;
using store::tiles::Column;
using store::tiles::RowNumber;

/// Where rows mostly agree, neighbours go to different buckets, so that adding one need not wait for the one before.
constexpr std::size_t max_lanes = 4;
constexpr std::size_t min_rows_per_lane = 4;

/// Passing over this many empty buckets costs about as much as hashing a row.
constexpr std::size_t max_buckets_per_row = 4;

}  // namespace

/// `bucket_for` takes a position in `rows`, and the row's codes as one number.
template <typename Choose>
void RowBuckets::place_rows(std::span<const Column> columns, std::span<const RowNumber> rows,
                            const Choose& bucket_for) {
    some_rows_.resize(sizes_.size());
    const auto place = [bucket_for, rows, numbers = numbers_.data(), sizes = sizes_.data(),
                        some_rows = some_rows_.data()](std::size_t position, std::uint64_t combination) {
        const std::size_t number = bucket_for(position, combination);
        numbers[position] = static_cast<Number>(number);
        some_rows[number] = rows[position];
        ++sizes[number];
    };
    if (columns.size() <= 1) return (columns.empty() ? Column::all_undefined() : columns[0]).for_each_code(rows, place);

    leading_codes_.assign(rows.size(), 0);
    const auto append = [&](const Column& column, const auto& take) {
        column.for_each_code(
            rows, [take, leading = leading_codes_.data(), base = column.code_count()](std::size_t position, Code code) {
                take(position, leading[position] * base + code);
            });
    };
    for (const Column& column : columns.first(columns.size() - 1))
        append(column, [leading = leading_codes_.data()](std::size_t position, std::uint64_t codes) {
            leading[position] = codes;
        });
    append(columns.back(), place);
}

void RowBuckets::fill(std::span<const Column> columns, std::span<const RowNumber> rows) {
    std::uint64_t combinations = 1;
    for (const Column& column : columns) combinations *= column.code_count();
    numbers_.resize(rows.size());
    lanes_ = combinations <= rows.size() / (max_lanes * min_rows_per_lane) ? max_lanes : 1;

    if (combinations <= max_buckets_per_row * rows.size()) {
        sizes_.assign(combinations * lanes_, 0);
        return place_rows(columns, rows, [lanes = lanes_](std::size_t position, std::uint64_t combination) {
            return combination * lanes + (position & (lanes - 1));
        });
    }

    // The table forgets a bucket when another wants its place, which costs only a second bucket.
    const auto table_bits = static_cast<int>(std::bit_width(2 * rows.size()));
    known_.assign(std::size_t{1} << table_bits, {~std::uint64_t{0}, 0});
    sizes_.assign(rows.size(), 0);
    Number used = 0;
    place_rows(columns, rows, [&](std::size_t /*position*/, std::uint64_t combination) {
        Known& known = known_[combination * 0x9E3779B97F4A7C15 >> (64 - table_bits)];
        if (known.combination != combination) known = {combination, used++};
        return known.bucket;
    });
    sizes_.resize(used);
}

}  // namespace orrery::executor
