#include "store/tiles/tile_builder.h"

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "core/support/short_bytes.h"
#include "store/format/stored_item.h"
#include "store/tiles/column_writer.h"
#include "store/tiles/tile.h"

namespace orrery::store::tiles {
namespace {

using json::Value;

/// A path gets a column if it occurs this often, or once in this many entries. A rarer one costs less in the residue.
constexpr std::size_t min_occurrences = 4;
constexpr std::size_t entries_per_occurrence = 16;
constexpr std::size_t long_array_size = 32;
/// A column holds its whole path, so nothing is indexed below one this long.
constexpr std::size_t max_explored_path = 512;

/// One path that occurs in the tile's items.
struct Node {
    std::size_t entry_count(std::size_t row_count) const { return array != nullptr ? array->element_count : row_count; }

    ColumnPath path;
    std::string_view name;
    bool is_included;
    bool is_explored;  ///< Whether what lies below it is looked at.

    const Node* array = nullptr;  ///< The nearest path above whose elements this one lies in, if any.

    Occurrences occurrences{};
    Index element_count = 0;  ///< In all of the arrays at this path.
    bool has_column = false;
    bool hides_subtree = false;
    Node* elements = nullptr;
    std::unordered_map<std::string_view, Node*> members{};
    /// Items mostly list their members in one order, so the next one can be guessed without hashing.
    Node* first_member = nullptr;
    Node* next_sibling = nullptr;
};

/// Takes items apart into the values that each path has.
class Shredder {
public:
    explicit Shredder(const TilePolicy& policy) : policy_(policy) {
        for (const ColumnPath* path : {&ColumnPath::rid_number(), &ColumnPath::expiry(), &ColumnPath::timestamp()}) {
            nodes.push_back({.path = *path, .is_included = true});
        }
    }

    void add(StoredItem item) {
        nodes[0].occurrences.add(row_, Value::integer(static_cast<std::int64_t>(item.rid_number())));
        nodes[1].occurrences.add(row_, Value::integer(item.expiry()));
        nodes[2].occurrences.add(row_, Value::integer(item.timestamp()));
        add_members(root_, row_, item.body());
        ++row_;
    }

    std::deque<Node> nodes;

private:
    Node* make_node(ColumnPath path, std::string_view name, const Node* array) {
        const bool is_included = policy_.paths.includes(path);
        const bool is_explored = path.text().size() < max_explored_path && policy_.explores(path);
        return &nodes.emplace_back(Node{std::move(path), name, is_included, is_explored, array});
    }

    void add_members(Node& parent, Index entry, Value object) {
        Node** guess = &parent.first_member;
        for (const auto [name, value] : object.members()) {
            if (*guess == nullptr || !bytes::equal((*guess)->name, name)) [[unlikely]] {
                Node*& known = parent.members[name];
                if (known == nullptr) known = make_node(parent.path.member(name), name, parent.array);
                *guess = known;
            }
            add_value(**guess, entry, value);
            guess = &(*guess)->next_sibling;
        }
    }

    void add_value(Node& node, Index entry, Value value) {
        node.occurrences.add(entry, node.is_included || value.is_container() ? value : Value());
        if (!value.is_container()) return;
        Index element = node.element_count;
        if (value.is_array()) node.element_count += static_cast<Index>(value.size());
        node.hides_subtree |= !node.is_explored;
        if (!node.is_explored) return;

        if (value.is_object()) return add_members(node, entry, value);
        if (node.elements == nullptr) node.elements = make_node(node.path.elements(), {}, &node);
        node.elements->occurrences.are_in_long_arrays |= value.size() >= long_array_size;
        for (const Value child : value.elements()) add_value(*node.elements, element++, child);
    }

    const TilePolicy& policy_;
    Node root_{};
    Index row_ = 0;
};

class Residue {
public:
    void add(std::uint64_t hash, Index entry) { entries_.push_back(hash << 32 | entry); }

    void write(TileHeader& header, std::string& tile) {
        std::sort(entries_.begin(), entries_.end());
        entries_.erase(std::unique(entries_.begin(), entries_.end()), entries_.end());
        const std::size_t start = tile.size();
        for (const std::uint64_t entry : entries_) bytes::append(tile, entry);
        header.residue = Section::from(start, tile);
    }

private:
    std::vector<std::uint64_t> entries_;
};

void write_keys(std::span<const StoreEntry> rows, TileHeader& header, std::string& tile) {
    const std::size_t start = tile.size();
    std::string block_offsets;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        const std::string_view key = rows[row].key;
        const bool begins_block = row % keys_per_block == 0;
        if (begins_block) bytes::append(block_offsets, static_cast<std::uint32_t>(tile.size()));
        const std::string_view previous = begins_block ? "" : rows[row - 1].key.substr(0, 0xFF);
        const auto shared = static_cast<std::size_t>(
            std::mismatch(key.begin(), key.end(), previous.begin(), previous.end()).first - key.begin());
        tile += static_cast<char>(shared);
        bytes::append(tile, static_cast<std::uint16_t>(key.size() - shared));
        tile += key.substr(shared);
    }
    header.key_blocks_at = static_cast<std::uint32_t>(tile.size());
    tile += block_offsets;
    header.keys = Section::from(start, tile);
}

/// Puts the paths that are too rare for a column into `residue`, and returns the others in the order of their hashes.
std::vector<const Node*> choose_columns(std::deque<Node>& nodes, std::size_t row_count, Residue& residue) {
    std::vector<const Node*> common;
    for (Node& node : nodes) {
        // An array without a column is read from its item, elements and all.
        const std::size_t count = node.occurrences.entries.size();
        if (count == 0 || (node.array != nullptr && !node.array->has_column)) continue;
        if (node.hides_subtree) residue.add(node.path.subtree_hash(), every_entry);
        if (!node.is_included && !node.is_explored) {
            residue.add(node.path.hash(), every_entry);
        } else if (count >= min_occurrences || count * entries_per_occurrence >= node.entry_count(row_count)) {
            node.has_column = true;
            common.push_back(&node);
        } else {
            for (const Index entry : node.occurrences.entries) residue.add(node.path.hash(), entry);
        }
    }
    std::ranges::stable_sort(common, {}, [](const Node* node) { return node->path.hash(); });
    return common;
}

/// Writes the column table, the columns, and the search indexes of `items`.
void write_indexes(std::span<const Node* const> columns, std::span<const search::DeclaredIndex> search_indexes,
                   std::span<const Value> items, search::TextWriter& texts, TileHeader& header, std::string& tile) {
    header.column_count = static_cast<std::uint32_t>(columns.size());
    const std::size_t table_at = tile.size();
    tile.resize(table_at + columns.size() * bytes_per_column + search_indexes.size() * sizeof(SearchEntry));

    std::string table;
    for (const Node* node : columns) bytes::append(table, node->path.hash());
    for (const Node* node : columns) {
        const std::size_t start = tile.size();
        write_column(node->path, node->occurrences, node->entry_count(items.size()), tile);
        bytes::append(table, Section::from(start, tile));
    }
    for (const search::DeclaredIndex& index : search_indexes) {
        const std::size_t start = tile.size();
        tile += index.write(items, texts);
        bytes::append(table, SearchEntry{index.identity(), Section::from(start, tile)});
    }
    table.copy(&tile[table_at], table.size());
    header.column_table = Section::from(table_at, std::string_view(tile).substr(0, table_at + table.size()));
}

}  // namespace

std::string build_tile(std::string_view first_key, std::span<const StoreEntry> rows, const TilePolicy& policy,
                       search::TextWriter& texts) {
    TileHeader header{
        .policy = policy.fingerprint, .earliest_expiry = never, .row_count = static_cast<std::uint32_t>(rows.size())};
    Shredder shredder(policy);
    std::vector<Value> items;
    std::size_t item_bytes = 0;
    for (const StoreEntry& row : rows) {
        const StoredItem item(row.value);
        shredder.add(item);
        items.push_back(item.body());
        header.earliest_expiry = std::min(item.expiry(), Seconds{header.earliest_expiry});
        item_bytes += row.value.size();
    }

    std::string tile;
    tile.reserve(item_bytes / 2);
    bytes::append(tile, Preamble{0, tile_format, static_cast<std::uint16_t>(first_key.size())});
    tile += first_key;
    const std::size_t header_at = tile.size();
    tile.resize(header_at + sizeof header);
    Residue residue;
    write_indexes(choose_columns(shredder.nodes, rows.size(), residue), policy.search_indexes, items, texts, header,
                  tile);
    write_keys(rows, header, tile);
    residue.write(header, tile);

    bytes::store(&tile[header_at], header);
    bytes::store(tile.data(), checksum_of_head(std::string_view(tile).substr(0, header_at + sizeof header)));
    return tile;
}

}  // namespace orrery::store::tiles
