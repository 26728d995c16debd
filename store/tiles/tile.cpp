#include "store/tiles/tile.h"

#include <algorithm>

#include "core/support/hash.h"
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

Tile::Tile(std::string_view stored) : stored_(stored) {
    if (stored.size() < sizeof(Preamble)) return;
    const auto preamble = bytes::load<Preamble>(stored.data());
    first_key_ = stored.substr(sizeof preamble, preamble.first_key_size);
    const std::size_t header_at = sizeof preamble + first_key_.size();
    is_readable_ = preamble.format == tile_format && stored.size() >= header_at + sizeof header_;
    if (!is_readable_) return;
    header_ = bytes::load<TileHeader>(&stored[header_at]);
    column_hashes_ = stored.data() + header_at + sizeof header_;
}

bool Tile::has_valid_checksum() const {
    return header_.checksum ==
           support::quick_hash(stored_.substr(sizeof(Preamble) + first_key_.size() + sizeof header_.checksum));
}

Column Tile::column(const ColumnPath& path, std::size_t entry_count, Column::Room& room) const {
    const std::size_t count = header_.column_count;
    const auto hash_at = [&](std::size_t i) { return load_at<std::uint64_t>(column_hashes_, i); };
    for (std::size_t i = first_not<std::size_t>(0, count, [&](std::size_t at) { return hash_at(at) < path.hash(); });
         i < count && hash_at(i) == path.hash(); ++i) {
        const char* at = stored_.data() + load_at<std::uint32_t>(column_hashes_ + count * sizeof(std::uint64_t), i);
        const auto header = bytes::load<ColumnHeader>(at);
        if (std::string_view(at + sizeof header, header.path_size) == path.text() && header.entry_count == entry_count)
            return {header, stored_.data(), room};
    }

    const auto entry_at = [&](std::size_t i) {
        return static_cast<Index>(load_at<std::uint64_t>(stored_.data() + header_.residue_at, i));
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
        return load_at<std::uint64_t>(stored_.data() + header_.residue_at, i) >> 32;
    };
    return {first_not<std::size_t>(0, header_.residue_count, [&](std::size_t i) { return hash_at(i) < low_half; }),
            first_not<std::size_t>(0, header_.residue_count, [&](std::size_t i) { return hash_at(i) <= low_half; })};
}

const char* KeyReader::block(std::size_t number) const {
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
