#include "store/tiles/verify_tiles.h"

#include <algorithm>
#include <deque>

#include <fmt/core.h>

#include "store/format/scan.h"
#include "store/tiles/delta.h"
#include "store/tiles/directory.h"
#include "store/tiles/tile_builder.h"
#include "store/tiles/well_formed.h"

namespace orrery::store::tiles {
namespace {

bool is_sound(const Tile& tile) {
    return tile.is_sound() && is_well_formed(tile.stored());
}

/// Checks a tile or its delta against the items. It appends the keys for which the tile is believed.
class ContentCheck {
public:
    ContentCheck(const StoreSnapshot& snapshot, const TilePolicy& policy, search::TextWriter& texts)
        : snapshot_(snapshot), policy_(policy), texts_(texts) {}

    bool is_overridden(std::string_view key) const { return snapshot_.get(KeySpace::Overrides, key).has_value(); }

    /// A tile whose rows are all current must be just what its items would give again.
    bool holds_its_items(const Tile& tile, const RowBits& outdated) {
        std::vector<StoreEntry> rows;
        KeyReader reader;
        reader.open(tile);
        for (std::size_t row = 0; row < tile.row_count(); ++row) {
            if (outdated.contains(row) || is_overridden(reader.key(row))) continue;
            const std::string& key = believed.emplace_back(reader.key(row));
            if (const auto item = snapshot_.get(KeySpace::Items, key)) rows.push_back({key, *item});
        }
        if (rows.size() < tile.row_count() || tile.header().policy != policy_.fingerprint) return true;
        return build_tile(tile.first_key(), rows, policy_, texts_) == tile.stored();
    }

    std::deque<std::string> believed;

private:
    const StoreSnapshot& snapshot_;
    const TilePolicy& policy_;
    search::TextWriter& texts_;
};

/// Empty for a sound tile.
std::string_view find_fault(const StoreSnapshot& snapshot, const ContainerDescription& container, const TileSpan& span,
                            const Tile& tile, ContentCheck check) {
    const std::optional<Delta> delta = Delta::find(snapshot, container, span.last_key());
    if (!is_sound(tile) || (delta && !is_sound(delta->tile)))
        return "is damaged, and compacting the account rebuilds it";

    const bool holds_values = check.holds_its_items(tile, delta ? delta->outdated : RowBits());
    const bool delta_holds_values = !delta || check.holds_its_items(delta->tile, {});
    std::ranges::sort(check.believed);
    std::vector<std::string> in_items;
    for_each_entry(snapshot, KeySpace::Items, span.keys, [&](const StoreEntry& row) {
        if (!check.is_overridden(row.key)) in_items.emplace_back(row.key);
    });
    if (!std::ranges::equal(in_items, check.believed)) return "does not list the items that there are";
    return holds_values && delta_holds_values ? "" : "does not hold the values of its items";
}

}  // namespace

std::vector<std::string> verify_tiles(const StoreSnapshot& snapshot, const ContainerDescription& container) {
    const TilePolicy policy(definition_of(container));
    search::TextWriter texts;
    const KeyRange everything = container.layout.item_keys();
    std::vector<std::string> problems;
    std::string covered_to = everything.begin;
    std::size_t number = 0;
    for_each_tile(snapshot, container, everything, [&](const TileSpan& span, const Tile& tile) {
        const std::string_view fault = span.keys.begin != covered_to
                                           ? "does not begin where the one before it ends"
                                           : find_fault(snapshot, container, span, tile, {snapshot, policy, texts});
        if (++number; !fault.empty()) problems.push_back(fmt::format("tile {} of the index {}", number, fault));
        covered_to = span.keys.end;
    });
    if (number > 0 && covered_to < everything.end)
        problems.emplace_back("the tiles of the index do not cover every key");
    return problems;
}

}  // namespace orrery::store::tiles
