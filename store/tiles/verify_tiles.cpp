#include "store/tiles/verify_tiles.h"

#include <fmt/core.h>

#include "store/format/scan.h"
#include "store/tiles/directory.h"
#include "store/tiles/tile_builder.h"
#include "store/tiles/well_formed.h"

namespace orrery::store::tiles {
namespace {

/// Whether the tile and the items have the same keys, apart from the overridden ones.
bool has_same_keys(const StoreSnapshot& snapshot, const KeyRange& keys, const Tile& tile) {
    const auto is_overridden = [&](std::string_view key) { return snapshot.get(KeySpace::Overrides, key).has_value(); };
    std::vector<std::string> in_items;
    for_each_entry(snapshot, KeySpace::Items, keys, [&](const StoreEntry& row) {
        if (!is_overridden(row.key)) in_items.emplace_back(row.key);
    });
    std::vector<std::string> in_tile;
    KeyReader reader;
    reader.open(tile);
    for (std::size_t row = 0; row < tile.row_count(); ++row) {
        if (!is_overridden(reader.key(row))) in_tile.emplace_back(reader.key(row));
    }
    return in_items == in_tile;
}

/// Empty for a sound tile. One without overrides must be just what its items would give again.
std::string_view find_fault(const StoreSnapshot& snapshot, const TileSpan& span, const Tile& tile,
                            const PathRules& rules) {
    const KeyRange& keys = span.keys;
    if (!tile.is_readable()) return "";
    if (!tile.has_valid_checksum() || !is_well_formed(snapshot.get(KeySpace::Tiles, span.last_key()).value_or("")))
        return "is damaged";
    if (!has_same_keys(snapshot, keys, tile)) return "does not list the items that there are";
    if (tile.header().policy != rules.fingerprint() || count_entries(snapshot, KeySpace::Overrides, keys, 1) > 0)
        return "";
    std::vector<StoreEntry> rows;
    std::vector<std::string> copies;
    copies.reserve(2 * tile.row_count());
    for_each_entry(snapshot, KeySpace::Items, keys, [&](const StoreEntry& row) {
        rows.push_back({copies.emplace_back(row.key), copies.emplace_back(row.value)});
    });
    const std::string rebuilt = build_tile(keys.begin, rows, rules);
    return Tile(rebuilt).header().checksum == tile.header().checksum ? "" : "does not hold the values of its items";
}

}  // namespace

std::vector<std::string> verify_tiles(const StoreSnapshot& snapshot, const ContainerDescription& container) {
    const PathRules rules(indexing_policy_of(container));
    const KeyRange everything = container.layout.item_keys();
    std::vector<std::string> problems;
    std::string covered_to = everything.begin;
    std::size_t number = 0;
    for_each_tile(snapshot, container, everything, [&](const TileSpan& span, const Tile& tile) {
        const std::string_view fault = span.keys.begin != covered_to ? "does not begin where the one before it ends"
                                                                     : find_fault(snapshot, span, tile, rules);
        if (++number; !fault.empty()) problems.push_back(fmt::format("tile {} of the index {}", number, fault));
        covered_to = span.keys.end;
    });
    if (number > 0 && covered_to < everything.end)
        problems.emplace_back("the tiles of the index do not cover every key");
    return problems;
}

}  // namespace orrery::store::tiles
