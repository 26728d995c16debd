#include "store/tiles/tile.h"

#include <algorithm>

#include "core/support/hash.h"
#include "orrery/error.h"
#include "store/tiles/search.h"

namespace orrery::store::tiles {
namespace {

constexpr std::size_t key_entry_header_size = 3;

template <typename Number>
Number load_at(const char* table, std::size_t index) {
    return bytes::load<Number>(table + index * sizeof(Number));
}

std::string_view rest_of_key(const char* entry) {
    return {entry + key_entry_header_size, bytes::load<std::uint16_t>(entry + 1)};
}

}  // namespace

std::uint64_t checksum_of_head(std::string_view head) {
    return support::quick_hash(head.substr(sizeof Preamble::checksum));
}

void refuse_as_damaged() {
    throw Error(Status::InternalServerError, "a tile of the automatic index is damaged",
                {.hint = "it is being rebuilt, so run the query again"});
}

Tile::Tile(std::string_view stored, const SectionCheck* check) : stored_(stored), check_(check) {
    if (stored.size() < sizeof(Preamble)) return;
    const auto preamble = bytes::load<Preamble>(stored.data());
    const std::size_t header_at = sizeof preamble + preamble.first_key_size;
    is_readable_ = preamble.format == tile_format && stored.size() >= header_at + sizeof header_ &&
                   preamble.checksum == checksum_of_head(stored.substr(0, header_at + sizeof header_));
    if (!is_readable_) return;
    first_key_ = stored.substr(sizeof preamble, preamble.first_key_size);
    header_ = bytes::load<TileHeader>(&stored[header_at]);
    // The residue comes last, so this shows that the tile has not been cut short.
    is_readable_ = std::size_t{header_.residue.at} + header_.residue.size == stored.size();
}

bool Tile::is_sound() const {
    const auto matches = [&](Section section) { return support::quick_hash(bytes_of(section)) == section.checksum; };
    bool is_sound = is_readable_ && matches(header_.column_table) && matches(header_.keys) && matches(header_.residue);
    for (std::size_t i = 0; is_sound && i < header_.column_count; ++i) is_sound = matches(column_section(i));
    for (std::size_t i = 0; is_sound && i < search_index_count(); ++i) is_sound = matches(search_entry(i).section);
    return is_sound;
}

Section Tile::column_section(std::size_t index) const {
    return load_at<Section>(stored_.data() + header_.column_table.at + header_.column_count * sizeof(std::uint64_t),
                            index);
}

std::size_t Tile::search_index_count() const {
    return (header_.column_table.size - header_.column_count * bytes_per_column) / sizeof(SearchEntry);
}

SearchEntry Tile::search_entry(std::size_t index) const {
    return load_at<SearchEntry>(stored_.data() + header_.column_table.at + header_.column_count * bytes_per_column,
                                index);
}

std::string_view Tile::search_index(std::uint64_t identity) const {
    if (!passes(header_.column_table)) return {};
    for (std::size_t i = 0; i < search_index_count(); ++i) {
        if (const SearchEntry entry = search_entry(i); entry.identity == identity) return bytes_of(entry.section);
    }
    return {};
}

Column Tile::column(const ColumnPath& path, std::size_t entry_count, Column::Room& room) const {
    if (!passes(header_.column_table)) return Column::all_opaque();
    const std::size_t count = header_.column_count;
    const auto hash_at = [&](std::size_t i) {
        return load_at<std::uint64_t>(stored_.data() + header_.column_table.at, i);
    };
    for (std::size_t i = first_not<std::size_t>(0, count, [&](std::size_t at) { return hash_at(at) < path.hash(); });
         i < count && hash_at(i) == path.hash(); ++i) {
        if (!passes(column_section(i))) return Column::all_opaque();
        const char* at = stored_.data() + column_section(i).at;
        const auto header = bytes::load<ColumnHeader>(at);
        if (std::string_view(at + sizeof header, header.path_size) == path.text() && header.entry_count == entry_count)
            return {header, stored_.data(), room};
    }

    if (!passes(header_.residue)) return Column::all_opaque();
    const auto entry_at = [&](std::size_t i) {
        return static_cast<Index>(load_at<std::uint64_t>(stored_.data() + header_.residue.at, i));
    };
    const auto is_unindexed = [&](std::uint64_t hash) {
        const auto [begin, end] = find_in_residue(hash);
        return begin < end && entry_at(end - 1) == every_entry;
    };
    if (is_unindexed(path.hash()) || std::ranges::any_of(path.enclosing_hashes(), is_unindexed))
        return Column::all_opaque();

    const auto [begin, end] = find_in_residue(path.hash());
    if (begin == end) return {};
    room.assign(entry_count, undefined_code);
    // Another path with the same hash may have more entries.
    for (std::size_t i = begin; i < end && entry_at(i) < entry_count; ++i) room[entry_at(i)] = Column::bare_opaque_code;
    return Column::partly_opaque(room);
}

std::pair<std::size_t, std::size_t> Tile::find_in_residue(std::uint64_t hash) const {
    const auto low_half = static_cast<std::uint32_t>(hash);
    const auto hash_at = [&](std::size_t i) {
        return load_at<std::uint64_t>(stored_.data() + header_.residue.at, i) >> 32;
    };
    const std::size_t count = header_.residue.size / sizeof(std::uint64_t);
    return {first_not<std::size_t>(0, count, [&](std::size_t i) { return hash_at(i) < low_half; }),
            first_not<std::size_t>(0, count, [&](std::size_t i) { return hash_at(i) <= low_half; })};
}

const char* KeyReader::block(std::size_t number) {
    if (!is_checked_ && !tile_->passes(tile_->header_.keys)) refuse_as_damaged();
    is_checked_ = true;
    const char* tile = tile_->stored_.data();
    return tile + load_at<std::uint32_t>(tile + tile_->header_.key_blocks_at, number);
}

std::string_view KeyReader::key(std::size_t row) {
    const std::size_t block_start = row / keys_per_block * keys_per_block;
    if (next_row_ <= block_start || next_row_ > row + 1) {
        next_row_ = block_start;
        next_entry_ = block(row / keys_per_block);
    }
    for (; next_row_ <= row; ++next_row_) {
        const std::size_t shared = bytes::load<std::uint8_t>(next_entry_);
        const std::string_view rest = rest_of_key(next_entry_);
        key_size_ = shared + rest.copy(&key_[shared], rest.size());
        next_entry_ = rest.data() + rest.size();
    }
    return {key_.data(), key_size_};
}

std::size_t KeyReader::lower_bound(std::string_view key) {
    const std::size_t count = tile_->row_count();
    const std::size_t blocks_not_after =
        first_not<std::size_t>(0, (count + keys_per_block - 1) / keys_per_block,
                               [&](std::size_t number) { return rest_of_key(block(number)) <= key; });
    if (blocks_not_after == 0) return 0;
    std::size_t row = (blocks_not_after - 1) * keys_per_block;
    while (row < std::min(blocks_not_after * keys_per_block, count) && this->key(row) < key) ++row;
    return row;
}

}  // namespace orrery::store::tiles
