#include "store/tiles/well_formed.h"

#include <algorithm>
#include <cstring>

#include "core/json/compare.h"
#include "core/json/text.h"
#include "store/tiles/tile.h"

namespace orrery::store::tiles {
namespace {

/// Each element takes at least three bytes of its item, and the last item may take a tile past its size.
constexpr std::size_t max_entries = max_tile_item_bytes;

/// Whether `holds(i)` for each i below `count`.
template <typename Predicate>
bool for_all(std::size_t count, const Predicate& holds) {
    for (std::size_t i = 0; i < count; ++i) {
        if (!holds(i)) return false;
    }
    return true;
}

class TileCheck {
public:
    TileCheck(std::string_view stored, const Tile& tile) : content_(stored), tile_(tile), header_(tile.header()) {}

    bool passes() const {
        return header_.row_count <= max_tile_rows && fits(header_.keys.at, header_.keys.size) && has_sound_columns() &&
               has_sound_search_entries() && has_sound_keys() && has_sound_residue();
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
        const std::size_t sections_at = header_.column_table.at + count * sizeof(std::uint64_t);
        return is_sorted_table(header_.column_table.at, count, sizeof(std::uint64_t)) &&
               fits(sections_at, count * sizeof(Section)) && for_all(count, [&](std::size_t i) {
                   return is_column(bytes::load<Section>(&content_[sections_at + i * sizeof(Section)]).at);
               });
    }

    /// The readers of search indexes are safe on any bytes.
    bool has_sound_search_entries() const {
        const Section table = header_.column_table;
        return table.fits(content_) && table.size >= header_.column_count * bytes_per_column &&
               for_all(tile_.search_index_count(),
                       [&](std::size_t i) { return tile_.search_entry(i).section.fits(content_); });
    }

    bool fits(IntegerTable table, std::size_t count) const {
        const bool is_width = table.width == 1 || table.width == 2 || table.width == 4;
        return table.width == 0 || (is_width && fits(table.at, count * table.width));
    }

    /// Whether the table fits, and none of its integers is above `most` or less than the one before it plus `step`.
    bool ascends(IntegerTable table, std::size_t count, std::size_t step, std::size_t most) const {
        if (!fits(table, count)) return false;
        const Integers integers(table, content_.data());
        return for_all(count, [&](std::size_t i) {
            return integers[i] <= most && (i == 0 || integers[i - 1] + step <= integers[i]);
        });
    }

    bool is_column(std::size_t at) const {
        if (!fits(at, sizeof(ColumnHeader))) return false;
        const auto header = bytes::load<ColumnHeader>(&content_[at]);
        const json::NumberFormat format = header.number_format;
        if (!fits(at + sizeof header, header.path_size) || header.entry_count > max_entries ||
            header.stored_count > header.entry_count || !format.is_valid() ||
            !fits(header.numbers_at, std::size_t{header.number_count} * format.width)) {
            return false;
        }
        if (header.is_plain != 0) {
            return header.number_count == header.entry_count && header.stored_count == header.entry_count &&
                   header.kinds == 0;
        }
        if (!has_sound_tables(header)) return false;
        Column::Room room;
        const Column column(header, content_.data(), room);
        return has_sound_codes(column) && has_sorted_dictionary(column);
    }

    bool has_sound_tables(const ColumnHeader& header) const {
        const std::size_t count = header.stored_count;
        return fits(header.codes, count) && header.string_count <= max_entries && fits(header.strings_at, 0) &&
               ascends(header.string_offsets, header.string_count + 1, 0, content_.size() - header.strings_at) &&
               (count == header.entry_count || ascends(header.positions, count, 1, header.entry_count - 1)) &&
               ascends(header.array_offsets, (header.kinds & array_kind) != 0 ? count + 1 : header.entry_count + 1, 0,
                       max_entries);
    }

    /// Readers trust `kinds` to say which codes they need not expect.
    static bool has_sound_codes(const Column& column) {
        return for_all(column.header().entry_count, [&](std::size_t entry) {
            const Code code = column.codes()[entry];
            if (code < first_number_code) return column.has(1U << code);
            return code < column.array_code() ||
                   (code <= column.opaque_code() && column.has(unsigned{array_kind} << (code - column.array_code())));
        });
    }

    static bool has_sorted_dictionary(const Column& column) {
        for (Code code = first_number_code; code < column.array_code(); ++code) {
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
        return is_sorted_table(header_.residue.at, header_.residue.size / sizeof(std::uint64_t), sizeof(std::uint64_t));
    }

    std::string_view content_;
    const Tile& tile_;
    TileHeader header_;
};

}  // namespace

bool is_well_formed(std::string_view stored) {
    const Tile tile(stored);
    return tile.is_readable() && TileCheck(stored, tile).passes();
}

}  // namespace orrery::store::tiles
