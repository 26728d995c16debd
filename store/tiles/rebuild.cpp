#include "store/tiles/rebuild.h"

#include <algorithm>
#include <atomic>
#include <limits>
#include <utility>

#include "core/json/arena.h"
#include "core/support/worker_pool.h"
#include "store/format/scan.h"
#include "store/tiles/delta.h"
#include "store/tiles/tile_builder.h"

namespace orrery::store::tiles {
namespace {

/// Fewer items are scanned whole in well under a millisecond.
constexpr std::size_t min_items_for_tiles = 1024;

/// A tile that has shrunk to this size is rebuilt together with the next.
constexpr std::size_t small_tile_bytes = 16 << 10;

constexpr std::size_t tiles_per_core = 4;
/// A delta is written anew with each fold, so it is kept to this part of a full tile.
constexpr std::size_t deltas_per_tile = 8;

void erase_range(StoreTransaction& transaction, KeySpace space, const KeyRange& range) {
    for_each_key(transaction, space, range, [&](const std::string& key) { transaction.erase(space, key); });
}

/// Cuts ranges of items into tiles, and builds and stores those a batch at a time.
class TileFactory {
public:
    TileFactory(StoreTransaction& transaction, const ContainerDescription& container)
        : transaction_(transaction), container_(container), policy_(definition_of(container)) {}

    void cover(KeyRange keys) {
        for_each_key(transaction_, KeySpace::Tiles, keys, [&](const std::string& key) {
            transaction_.erase(KeySpace::Tiles, key);
            transaction_.erase(KeySpace::Tiles, delta_key(container_, key));
        });
        erase_range(transaction_, KeySpace::Overrides, keys);
        // A tile that has just outgrown its size becomes two halves, and not a full one and a sliver.
        const std::size_t count = count_entries(transaction_, KeySpace::Items, keys, 2 * max_tile_rows);
        const std::size_t rows_per_tile = count > max_tile_rows ? (count + 1) / 2 : max_tile_rows;
        do {
            keys.begin = read_tile(keys, rows_per_tile) + '\0';
            if (batch_.size() == tiles_per_core * support::core_count()) flush();
        } while (keys.begin < keys.end);
    }

    /// Returns false, having changed nothing, if the tile has to be rebuilt instead.
    bool fold(const TileSpan& span) {
        const Tile tile(transaction_.get(KeySpace::Tiles, span.last_key()).value_or(""));
        if (!is_sound_with_delta(transaction_, container_, span.last_key(), tile) ||
            tile.header().policy != policy_.fingerprint)
            return false;
        const std::optional<Delta> delta = Delta::find(transaction_, container_, span.last_key());

        RowBits outdated = delta ? delta->outdated : RowBits();
        std::vector<std::string_view> keys;
        KeyReader reader;
        reader.open(tile);
        for_each_entry(transaction_, KeySpace::Overrides, span.keys, [&](const StoreEntry& overridden) {
            keys.push_back(copy(overridden.key));
            if (const std::optional<std::size_t> row = reader.find(overridden.key)) outdated.insert(*row);
        });
        if (delta) reader.open(delta->tile);
        for (std::size_t row = 0; delta && row < delta->tile.row_count(); ++row) keys.push_back(copy(reader.key(row)));
        std::ranges::sort(keys);
        keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
        if (keys.size() + outdated.size() > 2 * max_tile_rows / deltas_per_tile) return false;

        Draft draft{span.keys.begin, delta_key(container_, span.last_key())};
        draft.outdated = outdated;
        std::size_t size = 0;
        const auto cursor = transaction_.scan(KeySpace::Items, span.keys.begin, span.keys.end);
        for (const std::string_view key : keys) {
            StoreEntry row;
            cursor->seek(key);
            if (!cursor->next(row) || row.key != key) continue;
            if ((size += row.value.size()) > max_tile_item_bytes / deltas_per_tile) return false;
            draft.rows.push_back({key, copy(row.value)});
        }
        folded_.push_back(span.keys);
        batch_.push_back(std::move(draft));
        return true;
    }

    void flush() {
        std::atomic<std::size_t> next = 0;
        support::work_together(std::min(support::core_count(), batch_.size()), [&](std::size_t thread) {
            for (std::size_t i = 0; (i = next++) < batch_.size();) {
                Draft& draft = batch_[i];
                draft.tile = build_tile(draft.first_key, draft.rows, policy_, text_writers_[thread]);
                if (draft.outdated) draft.tile = Delta::encode(*draft.outdated, draft.tile);
            }
        });
        for (const Draft& draft : batch_) transaction_.put(KeySpace::Tiles, draft.last_key, draft.tile);
        for (const KeyRange& keys : std::exchange(folded_, {})) erase_range(transaction_, KeySpace::Overrides, keys);
        batch_.clear();
        copies_.clear();
    }

private:
    struct Draft {
        std::string first_key;
        std::string last_key;  ///< The key to store it under.
        std::vector<StoreEntry> rows{};
        std::optional<RowBits> outdated{};  ///< Set for a delta.
        std::string tile{};
    };

    /// Adds a draft for the first rows of `keys`, and returns the last key that it covers.
    const std::string& read_tile(const KeyRange& keys, std::size_t max_rows) {
        Draft& draft = batch_.emplace_back(Draft{keys.begin, keys.end.substr(0, keys.end.size() - 1)});
        const auto cursor = transaction_.scan(KeySpace::Items, keys.begin, keys.end);
        std::size_t size = 0;
        for (StoreEntry row; cursor->next(row); size += row.value.size()) {
            if (draft.rows.size() == max_rows || size >= max_tile_item_bytes)
                return draft.last_key = draft.rows.back().key;
            draft.rows.push_back({copy(row.key), copy(row.value)});
        }
        return draft.last_key;
    }

    std::string_view copy(std::string_view bytes) {
        char* at = copies_.allocate(bytes.size());
        return {at, bytes.copy(at, bytes.size())};
    }

    StoreTransaction& transaction_;
    const ContainerDescription& container_;
    TilePolicy policy_;
    std::vector<search::TextWriter> text_writers_{support::core_count()};
    std::vector<KeyRange> folded_;
    std::vector<Draft> batch_;
    json::Arena copies_{std::numeric_limits<std::size_t>::max()};
};

KeyRange every_tile(const ContainerDescription& container) {
    return tiles_from(container.layout.item_keys().begin, container);
}

}  // namespace

void rebuild(StoreTransaction& transaction, const ContainerDescription& container, std::vector<TileSpan> spans) {
    std::sort(spans.begin(), spans.end(),
              [](const TileSpan& left, const TileSpan& right) { return left.keys.begin < right.keys.begin; });
    TileFactory factory(transaction, container);
    std::string covered_to;
    for (TileSpan& span : spans) {
        if (span.keys.end <= covered_to) continue;
        if (transaction.get(KeySpace::Tiles, span.last_key()).value_or("").size() < small_tile_bytes) {
            if (const auto next = find_tile(transaction, container, span.keys.end)) span.keys.end = next->keys.end;
        }
        covered_to = span.keys.end;
        factory.cover(span.keys);
    }
    factory.flush();
}

void fold_into_deltas(StoreTransaction& transaction, const ContainerDescription& container,
                      std::vector<TileSpan> spans) {
    TileFactory factory(transaction, container);
    std::erase_if(spans, [&](const TileSpan& span) { return factory.fold(span); });
    factory.flush();
    rebuild(transaction, container, std::move(spans));
}

void build_first_tiles(StoreTransaction& transaction, const ContainerDescription& container) {
    if (!may_have_tiles(container)) return;
    if (count_entries(transaction, KeySpace::Items, container.layout.item_keys(), min_items_for_tiles) <
        min_items_for_tiles)
        return;
    TileFactory factory(transaction, container);
    factory.cover(every_tile(container));
    factory.flush();
}

void drop_tiles(StoreTransaction& transaction, const ContainerDescription& container) {
    erase_range(transaction, KeySpace::Tiles, every_tile(container));
    erase_range(transaction, KeySpace::Tiles, delta_keys(container));
    erase_range(transaction, KeySpace::Overrides, every_tile(container));
}

}  // namespace orrery::store::tiles
