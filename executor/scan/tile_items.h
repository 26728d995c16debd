#pragma once

#include "executor/scan/tile_path.h"
#include "planner/predicate/constraint.h"

namespace orrery::executor {

/// The items of one tile or delta at a time. An entry is a row of the tile.
class TileItems final : public Items {
public:
    /// All three must outlive it.
    TileItems(const StoreSnapshot& snapshot, const store::ContainerDescription& container, store::tiles::Upkeep& upkeep)
        : tile_{{snapshot, container, upkeep}, container} {}

    void open(const store::tiles::Part& part) {
        tile_.reader.open(part);
        ++tile_.serial;
    }
    store::tiles::TileReader& reader() { return tile_.reader; }

    /// False if the dictionaries and bounds of the tile's columns show that none of its items meets `constraint`.
    bool may_meet(const planner::Constraint& constraint);

    Vector read(Path path, Selection entries, json::Need need, json::Arena& arena) override {
        return root_.read(path, entries, need, arena);
    }
    std::optional<ListVector> read_lists(Path path, Selection entries, json::Arena& arena) override {
        return root_.read_lists(path, entries, arena);
    }
    bool may_hold(Path path, json::Value least, json::Value greatest) override {
        TilePath* found = root_.find(path);
        return found == nullptr || found->column().may_hold(least, greatest);
    }
    store::search::TextIndex* text_index(Path path, functions::Language language) override {
        return root_.text_index(path, language);
    }
    store::search::VectorIndex* vector_index(Path path) override { return root_.vector_index(path); }
    Vector keys(Selection entries, json::Arena& arena) override;
    Vector numbers(Selection entries, json::Arena& arena) override {
        if (rid_numbers_.column().has(store::tiles::opaque_kind)) store::tiles::refuse_as_damaged();
        return rid_numbers_.read({}, entries, json::Need::All, arena);
    }

private:
    OpenTile tile_;
    TilePath root_{tile_};
    TilePath rid_numbers_{tile_, store::tiles::ColumnPath::rid_number()};
};

}  // namespace orrery::executor
