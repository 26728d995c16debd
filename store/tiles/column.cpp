#include "store/tiles/column.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "core/json/compare.h"
#include "store/tiles/kernels.h"
#include "store/tiles/search.h"

namespace orrery::store::tiles {

Column Column::all_undefined() {
    Column column;
    column.header_.kinds = 1 << undefined_code;
    return column;
}

Column Column::all_opaque() {
    Column column;
    column.header_.kinds = opaque_kind;
    column.header_.only_code = bare_opaque_code;
    return column;
}

Column Column::partly_opaque(const char* codes) {
    Column column;
    column.header_.kinds = opaque_kind | 1 << undefined_code;
    column.header_.code_width = 1;
    column.codes_ = codes;
    return column;
}

Column Column::opaque_entries(const char* rows, std::size_t count) {
    Column column = all_opaque();
    column.header_.entry_count = static_cast<std::uint32_t>(count);
    column.rows_ = rows;
    return column;
}

Column Column::from_entry(std::size_t first) const {
    Column column = *this;
    column.codes_ += first * code_width();
    return column;
}

Column Column::with_codes(const std::uint16_t* codes) const {
    Column column = *this;
    column.header_.code_width = sizeof *codes;
    column.codes_ = reinterpret_cast<const char*>(codes);
    return column;
}

bool Column::may_hold(CodeRange range) const {
    if (std::max(range.begin, first_number_code) < std::min(range.end, object_code())) return true;
    const auto holds = [&](Code code, unsigned kind) { return range.contains(code) && (header_.kinds & kind) != 0; };
    return holds(0, 1) || holds(1, 2) || holds(2, 4) || holds(3, 8) || holds(object_code(), object_kind) ||
           holds(opaque_code(), opaque_kind);
}

json::Value Column::shape(Code code) const {
    static const std::vector<Json> shapes = [] {
        std::vector<Json> all;
        for (std::size_t length = 0; length <= max_column_array; ++length)
            all.push_back(Json::array(std::vector<Json>(length, nullptr)));
        all.push_back(Json::object({}));
        return all;
    }();
    return json::view(code == object_code() ? shapes.back() : shapes[code - first_array_code()]);
}

CodeRange Column::range_of(json::Type type) const {
    switch (type) {
        case json::Type::Undefined: return {0, 1};
        case json::Type::Null: return {1, 2};
        case json::Type::Boolean: return {2, first_number_code};
        case json::Type::Number: return {first_number_code, first_string_code()};
        default: return {first_string_code(), first_array_code()};
    }
}

CodeRange Column::equal_range(json::Value scalar) const {
    const CodeRange all = range_of(scalar.type());
    const Code begin =
        first_not(all.begin, all.end, [&](Code code) { return std::is_lt(json::compare(value(code), scalar)); });
    // Only integers past 2^53 can be equal under different codes.
    Code end = begin;
    while (end < all.end && json::equal(value(end), scalar)) ++end;
    return {begin, end};
}

void Column::read_numbers(std::span<const RowNumber> rows, double* out) const {
    // Many rows touch all of the dictionary, which arrives from memory far sooner in order than at random.
    constexpr std::size_t cache_line = 64;
    if (const std::size_t size = std::size_t{header_.number_count} * header_.number_width;
        size / cache_line < rows.size()) {
        for (std::size_t at = 0; at < size; at += cache_line) __builtin_prefetch(tile_ + header_.numbers_at + at);
    }
    const auto read = [&](const auto& convert) {
        for_each_code(rows, [=, table = tile_ + header_.numbers_at, count = Code{header_.number_count},
                             width = std::size_t{header_.number_width}](std::size_t i, Code code) {
            const Code index = code - first_number_code;
            out[i] =
                index < count ? convert(load_narrow(table, index, width)) : std::numeric_limits<double>::quiet_NaN();
        });
    };
    if (header_.decimals == floating_point)
        return read([](std::uint64_t stored) { return std::bit_cast<double>(stored); });
    read([base = static_cast<std::uint64_t>(header_.number_base)](std::uint64_t stored) {
        return static_cast<double>(static_cast<std::int64_t>(base + stored));
    });
    if (header_.decimals > 0) kernels().divide(out, rows.size(), powers_of_ten[header_.decimals]);
}

}  // namespace orrery::store::tiles
