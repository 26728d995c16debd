#pragma once

// The bytes of a tile: a run of neighbouring items, stored by column. Tiles are derived from the items, so this format
// may change freely; a tile in another one is passed over and rebuilt.
//
//   preamble | first key of its range | header | column table | column... | search index... | keys | residue
//
// The preamble's checksum covers it up to the end of the header. Each later part has a checksum of its own, so that a
// query checks only what it reads. The column table lists the hashes of the paths, then a Section for each, and then a
// SearchEntry for each full-text or vector index, whose bytes store/search describes.
//
// A column has the values of one path. It has an *entry* for each row or, below an array, for each element of that
// array in all rows. Where all entries are numbers and few repeat, the column is *plain*, and lists them. Any other
// column has a sorted dictionary and a code for each entry. The *residue* lists where the paths occur that are too
// rare for a column.

#include <cstddef>
#include <cstdint>

#include "core/indexing/column_path.h"
#include "core/json/vectors/packed_numbers.h"
#include "store/format/section.h"

namespace orrery::store::tiles {

inline constexpr std::uint8_t tile_format = 3;

inline constexpr std::size_t max_tile_rows = 4096;
/// The limit on the size of a tile's items, which bounds the cost of a rebuild.
inline constexpr std::size_t max_tile_item_bytes = std::size_t{8} << 20;
/// A longer string is left in its item.
inline constexpr std::size_t max_column_string = 2048;
/// Keys are stored as differences from their predecessors, except for the first of each block.
inline constexpr std::size_t keys_per_block = 16;

using indexing::ColumnPath;
using json::Index;

/// In the residue, this says that the path is not indexed at all.
inline constexpr Index every_entry = 0xFFFFFFFF;

struct [[gnu::packed]] Preamble {
    std::uint64_t checksum;
    std::uint8_t format;
    std::uint16_t first_key_size;
};

/// Offsets, here and in the headers of columns, count from the start of the tile.
struct [[gnu::packed]] TileHeader {
    std::uint64_t policy;  ///< TilePolicy::fingerprint.
    std::uint32_t earliest_expiry;
    std::uint32_t row_count;
    std::uint32_t column_count;
    std::uint32_t key_blocks_at;  ///< An offset for each block of (shared: 1 byte, rest size: 2 bytes, rest).
    Section column_table;
    Section keys;
    Section residue;  ///< Sorted numbers of 8 bytes: the low half of a path's hash, then an entry.
};

/// What the column table holds for each column.
inline constexpr std::size_t bytes_per_column = sizeof(std::uint64_t) + sizeof(Section);

struct [[gnu::packed]] SearchEntry {
    std::uint64_t identity;
    Section section;
};

/// A place in a column's dictionary, which lists in sort order:
///
///   undefined, null, false, true | numbers | strings | array, object, opaque
///
/// What an array or an object holds is in other columns. *Opaque* means that the value has to be read from the item.
using Code = Index;
inline constexpr Code undefined_code = 0;
inline constexpr Code first_number_code = 4;

/// The bits of ColumnHeader::kinds. The four lowest stand for the four lowest codes.
inline constexpr std::uint8_t array_kind = 1 << 4;
inline constexpr std::uint8_t object_kind = 1 << 5;
inline constexpr std::uint8_t opaque_kind = 1 << 6;

/// Where a list of unsigned integers is.
struct [[gnu::packed]] IntegerTable {
    std::uint32_t at;    ///< With a width of 0, this is the value of every integer.
    std::uint8_t width;  ///< 0, 1, 2 or 4 bytes.
};

/// The path's text follows the header.
struct [[gnu::packed]] ColumnHeader {
    std::uint32_t path_size;
    std::uint32_t entry_count;
    /// If this is less than `entry_count`, the column is sparse: it stores only the defined entries.
    std::uint32_t stored_count;
    std::uint32_t number_count;
    std::uint32_t string_count;
    std::uint8_t kinds;  ///< Which codes other than numbers and strings occur.
    std::uint8_t is_plain;
    IntegerTable codes;           ///< Of the stored entries.
    IntegerTable positions;       ///< In a sparse column, which entries are stored.
    IntegerTable array_offsets;   ///< If arrays occur: for each stored entry and the end, the elements before it.
    IntegerTable string_offsets;  ///< Where each string starts, and where the last ends.
    std::uint32_t strings_at;
    std::uint32_t numbers_at;
    json::NumberFormat number_format;
    double least_number;
    double greatest_number;
};

}  // namespace orrery::store::tiles
