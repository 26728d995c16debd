#pragma once

#include <vector>

#include "core/json/vectors/vector.h"
#include "store/tiles/format.h"

namespace orrery::store::tiles {

/// A view of a list of unsigned integers.
class Integers {
public:
    Integers() = default;
    Integers(IntegerTable table, const char* tile)
        : bytes_(table.width == 0 ? nullptr : tile + table.at), only_(table.at), width_(table.width) {}
    explicit Integers(const Index* integers) : bytes_(reinterpret_cast<const char*>(integers)), width_(sizeof(Index)) {}

    /// Whether all are the same.
    bool is_constant() const { return width_ == 0; }

    Index operator[](std::size_t index) const {
        if (width_ == 2) return bytes::load<std::uint16_t>(bytes_ + 2 * index);
        if (width_ == 4) return bytes::load<std::uint32_t>(bytes_ + 4 * index);
        return width_ == 1 ? bytes::load<std::uint8_t>(bytes_ + index) : only_;
    }

    /// The integers at `indexes`, each moved on by `shift`.
    const Index* read(json::Selection indexes, json::Arena& arena, std::size_t shift = 0) const;

private:
    const char* bytes_ = nullptr;
    Index only_ = 0;
    std::uint8_t width_ = 0;
};

/// A view of one column, borrowed from its tile.
class Column {
public:
    /// Where a column keeps what the tile does not hold in the form in which it is read.
    using Room = std::vector<Index>;

    /// Every entry is undefined.
    Column() { header_.kinds = 1U << undefined_code; }
    /// A sparse column is written out in `room`.
    Column(const ColumnHeader& header, const char* tile, Room& room);

    /// Columns without a dictionary, which stand in for a path that the tile has none for.
    static constexpr Code bare_opaque_code = first_number_code + 2;
    static Column all_opaque();
    /// Each of `codes` is `undefined_code` or `bare_opaque_code`.
    static Column partly_opaque(const Room& codes);

    const ColumnHeader& header() const { return header_; }
    /// A plain column has a number for each entry, and no codes.
    bool is_plain() const { return header_.is_plain != 0; }
    json::PackedNumbers numbers() const { return {header_.number_format, tile_ + header_.numbers_at}; }

    const Integers& codes() const { return codes_; }
    /// The elements of entry i are the entries from offset i up to offset i + 1 of the column below.
    const Integers& array_offsets() const { return array_offsets_; }

    Code first_string_code() const { return first_number_code + header_.number_count; }
    /// Every lower code is a value that the dictionary holds.
    Code array_code() const { return first_string_code() + header_.string_count; }
    Code object_code() const { return array_code() + 1; }
    Code opaque_code() const { return array_code() + 2; }
    /// Whether some entry is of one of `kinds`.
    bool has(unsigned kinds) const { return (header_.kinds & kinds) != 0; }

    /// `code` must be below `array_code`.
    json::Value value(Code code) const {
        if (code < first_number_code) return json::Value::of_tag(static_cast<json::Tag>(code));
        if (code < first_string_code()) return numbers()[code - first_number_code];
        const Index begin = string_offsets_[code - first_string_code()];
        const Index end = string_offsets_[code - first_string_code() + 1];
        return json::Value::string({tile_ + header_.strings_at + begin, end - begin});
    }

    /// The value of each code below `array_code`, as a flat vector.
    json::Vector dictionary(json::Arena& arena) const;

    /// False only if no entry lies from `least` to `greatest`, in the order of all values.
    bool may_hold(json::Value least, json::Value greatest) const;

private:
    ColumnHeader header_{};
    const char* tile_ = nullptr;
    Integers codes_;
    Integers array_offsets_;
    Integers string_offsets_;
};

}  // namespace orrery::store::tiles
