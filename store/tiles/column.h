#pragma once

#include <span>

#include "core/json/value.h"
#include "store/tiles/format.h"

namespace orrery::store::tiles {

/// The codes from `begin` up to but not including `end`.
struct CodeRange {
    bool contains(Code code) const { return begin <= code && code < end; }

    Code begin;
    Code end;
};

/// A view of one column, borrowed from its tile.
class Column {
public:
    Column() = default;
    Column(const ColumnHeader& header, const char* tile)
        : header_(header), tile_(tile), codes_(tile + header.codes_at), rows_(tile + header.rows_at) {}

    /// Columns without a dictionary, which stand in for a path that the tile has none for.
    static constexpr Code bare_opaque_code = first_number_code + 1;
    static Column all_undefined();
    static Column all_opaque();
    /// `codes` has a byte for each row, which is `undefined_code` or `bare_opaque_code`.
    static Column partly_opaque(const char* codes);
    /// Below an array: an opaque entry for each of `count` row numbers.
    static Column opaque_entries(const char* rows, std::size_t count);

    /// The same dictionary with other entries: those from `first` on, or the borrowed `codes`, which are padded.
    Column from_entry(std::size_t first) const;
    Column with_codes(const std::uint16_t* codes) const;

    std::size_t entry_count() const { return header_.entry_count; }
    std::size_t code_width() const { return header_.code_width; }
    /// Readable for `tile_padding` bytes past their end.
    const char* codes() const { return codes_; }
    Code code(std::size_t entry) const {
        if (header_.code_width == 1) return bytes::load<std::uint8_t>(codes_ + entry);
        return header_.code_width == 2 ? bytes::load<std::uint16_t>(codes_ + 2 * entry) : header_.only_code;
    }
    /// Calls `visit(i, code)` with the code of each `rows[i]`.
    template <typename Visit>
    void for_each_code(std::span<const RowNumber> rows, const Visit& visit) const {
        const auto loop = [&](const auto& code_of) {
            for (std::size_t i = 0; i < rows.size(); ++i) visit(i, Code{code_of(std::size_t{rows[i]})});
        };
        if (code_width() == 0) return loop([only = header_.only_code](std::size_t /*row*/) { return only; });
        if (code_width() == 1)
            return loop([codes = codes_](std::size_t row) { return bytes::load<std::uint8_t>(codes + row); });
        loop([codes = codes_](std::size_t row) { return bytes::load<std::uint16_t>(codes + 2 * row); });
    }
    /// Only below an array.
    RowNumber row_of(std::size_t entry) const { return bytes::load<RowNumber>(rows_ + sizeof(RowNumber) * entry); }

    Code first_string_code() const { return first_number_code + header_.number_count; }
    /// Every lower code is a value that the dictionary holds.
    Code first_array_code() const { return first_string_code() + header_.string_count; }
    Code object_code() const { return first_array_code() + header_.array_count; }
    Code opaque_code() const { return object_code() + 1; }
    Code code_count() const { return opaque_code() + 1; }

    /// False if no entry has a code in `range`.
    bool may_hold(CodeRange range) const;
    bool may_hold(Code code) const { return may_hold({code, code + 1}); }

    /// `code` must be below `first_array_code`.
    json::Value value(Code code) const {
        if (code >= first_string_code()) return json::Value::string(string(code - first_string_code()));
        if (code >= first_number_code) return number(code - first_number_code);
        return code < 2 ? (code == 0 ? json::Value() : json::Value::null()) : json::Value::boolean(code == 3);
    }
    /// For an array or object code: a value of that type and length.
    json::Value shape(Code code) const;

    /// The codes whose values equal `scalar`; if there are none, an empty range at the place where they would be.
    CodeRange equal_range(json::Value scalar) const;
    /// The codes of the values of one scalar type.
    CodeRange range_of(json::Type type) const;

    /// Writes the number in each of `rows`, and NaN for anything else.
    void read_numbers(std::span<const RowNumber> rows, double* out) const;

private:
    /// Reads `width` bytes; the padding makes it safe to load eight.
    static std::uint64_t load_narrow(const char* table, std::size_t index, std::size_t width) {
        return bytes::load<std::uint64_t>(table + index * width) & (~std::uint64_t{0} >> (64 - 8 * width));
    }
    json::Value number(std::size_t index) const {
        const std::uint64_t stored = load_narrow(tile_ + header_.numbers_at, index, header_.number_width);
        if (header_.decimals == floating_point) return json::Value::number(std::bit_cast<double>(stored));
        const auto digits = static_cast<std::int64_t>(static_cast<std::uint64_t>(header_.number_base) + stored);
        if (header_.decimals == 0) return json::Value::integer(digits);
        return json::Value::number(static_cast<double>(digits) / powers_of_ten[header_.decimals]);
    }
    std::string_view string(std::size_t index) const {
        const char* ends = tile_ + header_.string_ends_at;
        const std::size_t begin = load_narrow(ends, index, header_.string_end_width);
        return {tile_ + header_.strings_at + begin, load_narrow(ends, index + 1, header_.string_end_width) - begin};
    }

    ColumnHeader header_{};
    const char* tile_ = nullptr;
    const char* codes_ = nullptr;
    const char* rows_ = nullptr;
};

}  // namespace orrery::store::tiles
