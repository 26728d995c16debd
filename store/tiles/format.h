#pragma once

// The bytes of a tile: a run of neighbouring items, stored by column. Tiles are derived from the items, so this format
// may change freely; a tile in another one is passed over and rebuilt.
//
//   preamble | first key of its range | header | column hashes | column offsets | column... | keys | residue
//
// Every column is a sorted dictionary and a code for each row, so that order and equality of values are order and
// equality of codes. The *residue* lists where the paths that are too rare for a column occur.

#include <cstddef>
#include <cstdint>

namespace orrery::store::tiles {

inline constexpr std::uint8_t tile_format = 1;

inline constexpr std::size_t max_tile_rows = 4096;
/// Of items. It bounds the cost of rebuilding a tile of large ones.
inline constexpr std::size_t max_tile_item_bytes = std::size_t{8} << 20;

/// A longer string or array is left in its item.
inline constexpr std::size_t max_column_string = 128;
inline constexpr std::size_t max_column_array = 64;

/// Keys are stored as differences from their predecessors, except for the first of each block.
inline constexpr std::size_t keys_per_block = 16;

using RowNumber = std::uint16_t;
/// In the residue: the path is not indexed at all.
inline constexpr RowNumber every_row = 0xFFFF;

/// The same in every format.
struct [[gnu::packed]] Preamble {
    std::uint8_t format;
    std::uint16_t first_key_size;
};

/// Offsets, here and in a column's header, count from the start of the tile.
struct [[gnu::packed]] TileHeader {
    std::uint64_t checksum;  ///< Of everything after it.
    std::uint64_t policy;    ///< IndexingPolicy::fingerprint.
    std::uint32_t earliest_expiry;
    std::uint32_t row_count;
    std::uint32_t column_count;
    std::uint32_t residue_count;
    std::uint32_t key_blocks_at;  ///< An offset for each block of (shared: 1 byte, rest size: 2 bytes, rest).
    std::uint32_t residue_at;     ///< The low halves of path hashes, sorted; then a row number for each.
};

/// A place in a column's dictionary, which lists in sort order:
///
///   undefined, null, false, true | numbers | strings | an array of each length | an object | opaque
///
/// Arrays and objects stand only for their shape. *Opaque* means that the value has to be read from the item.
using Code = std::uint32_t;
inline constexpr Code undefined_code = 0;
inline constexpr Code first_number_code = 4;
inline constexpr std::size_t max_codes = 0xFFFF;

/// For `ColumnHeader::decimals`: the numbers are stored as doubles.
inline constexpr std::uint8_t floating_point = 0xFF;

struct [[gnu::packed]] ColumnHeader {
    std::uint32_t entry_count;  ///< One for each row; below an array, one for each value.
    std::uint16_t number_count;
    std::uint16_t string_count;
    std::uint8_t array_count;
    std::uint8_t kinds;       ///< A bit for each of undefined, null, false, true, object and opaque that occurs.
    std::uint8_t code_width;  ///< 1 or 2 bytes; or 0 where every entry has `only_code`.
    std::uint8_t number_width;
    std::uint8_t decimals;  ///< A number is (`number_base` + what is stored) / 10^decimals.
    std::uint8_t string_end_width;
    std::uint16_t only_code;
    std::int64_t number_base;
    std::uint32_t codes_at;
    std::uint32_t rows_at;  ///< Below an array: the row number of each entry.
    std::uint32_t numbers_at;
    std::uint32_t string_ends_at;
    std::uint32_t strings_at;
    std::uint32_t path_size;  ///< The path's text follows the header.
};

inline constexpr std::uint8_t object_kind = 1 << 4;
inline constexpr std::uint8_t opaque_kind = 1 << 5;

inline constexpr double powers_of_ten[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7};

/// Zeros at the end of a tile, so that a vector load that starts inside it stays inside it.
inline constexpr std::size_t tile_padding = 128;

}  // namespace orrery::store::tiles
