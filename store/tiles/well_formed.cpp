#include "store/tiles/well_formed.h"

#include <algorithm>
#include <cstring>

#include "core/json/compare.h"
#include "core/json/text.h"
#include "store/tiles/tile.h"

namespace orrery::store::tiles {
namespace {

/// Whether `holds(i)` for each i below `count`.
template <typename Predicate>
bool for_all(std::size_t count, const Predicate& holds) {
    for (std::size_t i = 0; i < count; ++i) {
        if (!holds(i)) return false;
    }
    return true;
}

bool is_width(std::size_t width) {
    return width >= 1 && width <= sizeof(std::uint64_t);
}

class TileCheck {
public:
    TileCheck(std::string_view stored, const Tile& tile)
        : content_(stored.substr(0, stored.size() - tile_padding)), tile_(tile), header_(tile.header()) {}

    bool passes() const {
        return header_.row_count <= max_tile_rows && has_sound_columns() && has_sound_keys() && has_sound_residue();
    }

private:
    bool fits(std::size_t at, std::size_t size) const { return at <= content_.size() && size <= content_.size() - at; }

    /// An entry of a table of numbers, which must fit.
    std::uint64_t entry(std::size_t table_at, std::size_t index, std::size_t width) const {
        std::uint64_t number = 0;
        std::memcpy(&number, &content_[table_at + index * width], width);
        return number;
    }

    bool is_sorted_table(std::size_t at, std::size_t count, std::size_t width) const {
        return fits(at, count * width) &&
               for_all(count, [&](std::size_t i) { return i == 0 || entry(at, i - 1, width) <= entry(at, i, width); });
    }

    bool has_sound_columns() const {
        const std::size_t count = header_.column_count;
        const std::size_t hashes_at = sizeof(Preamble) + tile_.first_key().size() + sizeof header_;
        const std::size_t offsets_at = hashes_at + count * sizeof(std::uint64_t);
        return is_sorted_table(hashes_at, count, sizeof(std::uint64_t)) &&
               fits(offsets_at, count * sizeof(std::uint32_t)) &&
               for_all(count, [&](std::size_t i) { return is_column(entry(offsets_at, i, sizeof(std::uint32_t))); });
    }

    bool is_column(std::size_t at) const {
        if (!fits(at, sizeof(ColumnHeader))) return false;
        const auto header = bytes::load<ColumnHeader>(&content_[at]);
        return fits(at + sizeof header, header.path_size) &&
               has_sound_rows(header, content_.substr(at + sizeof header, header.path_size)) &&
               has_sound_codes(header) && has_sound_numbers(header) && has_sound_strings(header) &&
               has_sorted_dictionary(Column(header, content_.data()));
    }

    bool has_sound_rows(const ColumnHeader& header, std::string_view path) const {
        static const std::string step_into_array = ColumnPath().elements().text();
        const std::size_t count = header.entry_count;
        if (path.find(step_into_array) == std::string_view::npos)
            return count == header_.row_count && header.rows_at == 0;
        return count > 0 && is_sorted_table(header.rows_at, count, sizeof(RowNumber)) &&
               entry(header.rows_at, count - 1, sizeof(RowNumber)) < header_.row_count;
    }

    bool has_sound_codes(const ColumnHeader& header) const {
        if (header.code_width > 2 || header.array_count > max_column_array + 1 ||
            !fits(header.codes_at, std::size_t{header.entry_count} * header.code_width)) {
            return false;
        }
        const Column column(header, content_.data());
        return column.code_count() <= max_codes && for_all(column.entry_count(), [&](std::size_t i) {
                   return column.code(i) < column.code_count() && column.may_hold(column.code(i));
               });
    }

    bool has_sound_numbers(const ColumnHeader& header) const {
        return is_width(header.number_width) &&
               (header.decimals == floating_point || header.decimals < std::size(powers_of_ten)) &&
               fits(header.numbers_at, std::size_t{header.number_count} * header.number_width);
    }

    bool has_sound_strings(const ColumnHeader& header) const {
        const std::size_t count = header.string_count;
        const std::size_t width = header.string_end_width;
        return count == 0 || (is_width(width) && is_sorted_table(header.string_ends_at, count + 1, width) &&
                              fits(header.strings_at, entry(header.string_ends_at, count, width)));
    }

    static bool has_sorted_dictionary(const Column& column) {
        for (Code code = first_number_code; code < column.first_array_code(); ++code) {
            const json::Value value = column.value(code);
            if (value.is_string() && !json::is_utf8(value.as_string())) return false;
            if (std::is_gt(json::compare(column.value(code - 1), value))) return false;
        }
        return true;
    }

    bool has_sound_keys() const {
        const std::size_t blocks = (header_.row_count + keys_per_block - 1) / keys_per_block;
        if (!fits(header_.key_blocks_at, blocks * sizeof(std::uint32_t)) ||
            !for_all(blocks, [&](std::size_t number) { return is_key_block(number); })) {
            return false;
        }
        KeyReader reader;
        reader.open(tile_);
        std::string previous;
        return for_all(header_.row_count, [&](std::size_t row) {
            const std::string_view key = reader.key(row);
            const bool ascends = previous < key;
            previous = key;
            return ascends;
        });
    }

    bool is_key_block(std::size_t number) const {
        constexpr std::size_t sizes_width = sizeof(std::uint8_t) + sizeof(std::uint16_t);
        std::size_t at = entry(header_.key_blocks_at, number, sizeof(std::uint32_t));
        std::size_t key_size = 0;
        return for_all(std::min(keys_per_block, header_.row_count - number * keys_per_block), [&](std::size_t) {
            if (!fits(at, sizes_width)) return false;
            const std::size_t shared = entry(at, 0, sizeof(std::uint8_t));
            const std::size_t rest = entry(at + 1, 0, sizeof(std::uint16_t));
            if (shared > key_size || !fits(at + sizes_width, rest)) return false;
            at += sizes_width + rest;
            key_size = shared + rest;
            return key_size <= max_store_key_size;
        });
    }

    bool has_sound_residue() const {
        const std::size_t count = header_.residue_count;
        const std::size_t rows_at = header_.residue_at + count * sizeof(std::uint32_t);
        const auto row = [&](std::size_t i) { return entry(rows_at, i, sizeof(RowNumber)); };
        const auto pair = [&](std::size_t i) {
            return std::pair(entry(header_.residue_at, i, sizeof(std::uint32_t)), row(i));
        };
        return fits(rows_at, count * sizeof(RowNumber)) && for_all(count, [&](std::size_t i) {
                   return (row(i) < header_.row_count || row(i) == every_row) && (i == 0 || pair(i - 1) < pair(i));
               });
    }

    std::string_view content_;  ///< Without the padding.
    const Tile& tile_;
    TileHeader header_;
};

}  // namespace

bool is_well_formed(std::string_view stored) {
    const Tile tile(stored);
    return tile.is_readable() && TileCheck(stored, tile).passes();
}

}  // namespace orrery::store::tiles
