#pragma once

#include <map>
#include <memory>

#include "executor/batch/documents.h"
#include "store/search/text_index.h"
#include "store/search/vector_index.h"
#include "store/tiles/tile_reader.h"

namespace orrery::executor {

/// The tile that a tree of paths reads.
struct OpenTile {
    store::tiles::TileReader reader;
    const store::ContainerDescription& container;
    std::uint64_t serial = 0;  ///< Changes whenever the reader opens a part.
};

/// One path of the items in the open tile, and the tree of the paths below it that have been asked for. It turns the
/// path's column into vectors, and goes to the items for what the column does not hold.
class TilePath final : public Documents {
public:
    /// A path that starts at the rows. The empty one, which stands for the items themselves, has no column.
    explicit TilePath(OpenTile& tile, store::tiles::ColumnPath path = {}) : tile_(tile), path_(std::move(path)) {}

    /// Null if no item can be so deep.
    TilePath* find(Path names);
    TilePath& elements();
    const store::tiles::Column& column();

    Vector read(Path path, Selection entries, json::Need need, json::Arena& arena) override;
    std::optional<ListVector> read_lists(Path path, Selection entries, json::Arena& arena) override;
    store::search::TextIndex* text_index(Path path, functions::Language language) override;
    store::search::VectorIndex* vector_index(Path path) override;

private:
    /// A search index, and which one of which tile it has open.
    template <typename SearchIndex>
    struct OpenIndex {
        SearchIndex index{};
        std::uint64_t serial = 0;
        std::uint64_t identity = 0;
    };

    template <typename SearchIndex>
    SearchIndex* open_index(std::uint64_t identity, OpenIndex<SearchIndex>& open);
    std::size_t entry_count();
    Vector read_own(Selection entries, json::Need need, json::Arena& arena);
    std::optional<ListVector> read_own_lists(Selection entries, json::Arena& arena);
    std::optional<Vector> fetch_long_arrays(Selection entries, json::Arena& arena);
    std::optional<Vector> read_number_lists(Selection entries, json::Arena& arena);
    Vector read_each(Selection entries, const Index* codes, json::Need need, json::Arena& arena);
    std::optional<json::Value> assemble_array(Index entry, json::Arena& arena);
    json::Value fetch(Index entry, json::Arena& arena);

    OpenTile& tile_;
    store::tiles::ColumnPath path_;
    TilePath* parent_ = nullptr;
    std::optional<json::PropertyName> name_;  ///< Within the parent; none for the elements of an array.
    std::map<std::string, std::unique_ptr<TilePath>, std::less<>> members_;
    std::unique_ptr<TilePath> elements_;

    bool is_in_tiles_ = true;
    std::uint64_t serial_ = 0;  ///< That of the tile which `column_` belongs to.
    store::tiles::Column column_;
    store::tiles::Column::Room room_;
    std::vector<json::Value> assembled_;
    OpenIndex<store::search::TextIndex> text_index_;
    OpenIndex<store::search::VectorIndex> vector_index_;
};

}  // namespace orrery::executor
