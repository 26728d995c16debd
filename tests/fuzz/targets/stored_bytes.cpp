// The input is a byte that chooses, and a binary item or a tile. Whatever passes the check that `verify` makes first
// must be safe to read, and whatever Orrery writes must pass it.

#include <cmath>

#include "core/json/compare.h"
#include "core/json/text.h"
#include "fuzz/target.h"
#include "store/format/stored_item.h"
#include "store/search/text_index.h"
#include "store/search/vector_index.h"
#include "store/tiles/tile.h"
#include "store/tiles/tile_builder.h"
#include "store/tiles/well_formed.h"
#include "support/random_items.h"

namespace orrery::fuzz {
namespace {

using namespace store::tiles;

std::string tile_of(const std::vector<Json>& items, const Json& definition = {}) {
    std::vector<std::string> keys;
    std::vector<std::string> rows;
    for (const Json& item : items) {
        keys.push_back("key" + std::to_string(1000 + keys.size()));
        rows.push_back(std::string(sizeof(store::RowHeader), '\0') + json::Encoding::of(item));
    }
    std::vector<StoreEntry> entries;
    for (std::size_t i = 0; i < items.size(); ++i) entries.push_back({keys[i], rows[i]});
    store::search::TextWriter texts;
    return build_tile("key", entries, TilePolicy(json::view(definition)), texts);
}

/// Returns the number of elements in the column's arrays.
std::size_t read_column(const Tile& tile, const ColumnPath& path, std::size_t entry_count) {
    Column::Room room;
    const Column column = tile.column(path, entry_count, room);
    json::Arena arena;
    const json::Selection all = json::Selection::range(0, entry_count);
    if (column.is_plain()) {
        double* numbers = arena.allocate_array<double>(entry_count);
        column.numbers().unpack(all, numbers);
        for (std::size_t entry = 0; entry < entry_count; ++entry)
            require(json::equal(json::Value::number(numbers[entry]), column.numbers()[entry]), "numbers unpack alike");
        return 0;
    }
    const json::Vector dictionary = column.dictionary(arena);
    const Index* codes = column.codes().read(all, arena);
    for (std::size_t entry = 0; entry < entry_count; ++entry) {
        if (codes[entry] >= column.array_code()) continue;
        const json::Value value = column.value(codes[entry]);
        json::to_text(value);
        require(json::equal(value, dictionary[codes[entry]]), "a value is that of its dictionary");
        require(column.may_hold(value, value), "a value is found in its column");
    }
    return column.array_offsets().read(json::Selection::range(0, entry_count + 1), arena)[entry_count];
}

Json search_definition() {
    return Json::parse(
        R"({"indexingPolicy": {"fullTextIndexes": [{"path": "/s"}], "vectorIndexes": [{"path": "/v"}]}})");
}

void read_search_index(std::string_view stored) {
    store::search::TextIndex texts;
    texts.open(stored, nullptr);
    for (const std::vector<std::string>& phrase : {std::vector<std::string>{"b"}, {"b", "c"}, {"b", "b", "c"}}) {
        for (const store::search::Posting& posting : texts.postings(phrase)) texts.lengths()[posting.entry];
        texts.impacts(phrase);
    }
    store::search::VectorIndex vectors;
    vectors.open(stored, nullptr);
    json::Arena arena;
    const json::Selection entries = json::Selection::range(0, std::min(vectors.entry_count(), max_tile_rows));
    vectors.bound({{3, 4}, functions::Metric::Euclidean, false}, entries, arena);
}

void read_tile(std::string_view stored) {
    const Tile tile(stored);
    tile.is_sound();
    const ColumnPath item;
    for (const ColumnPath& path : {ColumnPath::rid_number(), item.member("a"), item.member("n"), item.member("s"),
                                   item.member("o").member("k"), item.member("tags"), item.member("kids")}) {
        const std::size_t element_count = read_column(tile, path, tile.row_count());
        read_column(tile, path.elements(), element_count);
        read_column(tile, path.elements().member("n"), element_count);
    }

    for (std::size_t i = 0; i < tile.search_index_count(); ++i)
        read_search_index(tile.search_index(tile.search_entry(i).identity));

    KeyReader keys;
    keys.open(tile);
    for (std::size_t row = 0; row < tile.row_count(); row += 3)
        require(keys.lower_bound(std::string(keys.key(row))) == row, "a key is found in its tile");
}

void read_item(json::Value item) {
    std::string key;
    json::append_sort_key(item, key);
    require(std::is_eq(json::compare(item, item)), "a value sorts with itself");
    json::to_indented_text(item);
    for (const auto [name, value] : item.members()) require(item.member(name).is_defined(), "a member is found");

    // Stored items have come from text, so they hold neither NaN nor a name twice.
    json::Builder parsed;
    if (!item.is_object() || !json::try_parse(json::to_text(item), parsed)) return;
    require(json::is_well_formed(parsed.encoded()), "a parsed item is well formed");
    const std::string tile = tile_of({parsed.json(), Json::parse(R"({"a": 1, "n": 2})")}, search_definition());
    require(is_well_formed(tile), "a built tile is well formed");
    read_tile(tile);
}

}  // namespace

void run(std::string_view input) {
    if (take_choice(input) % 2 == 0) {
        if (json::is_well_formed(input)) read_item(json::Value::decode(input));
    } else if (is_well_formed(input)) {
        read_tile(input);
    }
}

std::vector<std::string> seeds() {
    testing::Dice dice(1);
    std::vector<std::string> inputs;
    std::vector<Json> items;
    const auto add_tile = [&](const Json& definition) {
        const std::string tile = tile_of(items, definition);
        require(is_well_formed(tile), "a built tile is well formed");
        inputs.push_back('1' + tile);
    };
    for (std::size_t number = 0; number < 40; ++number) {
        items.push_back(Json::parse(testing::random_item(dice, number)));
        inputs.push_back('0' + json::Encoding::of(items.back()));
        if (number % 13 == 1) add_tile({});
    }
    add_tile(
        Json::parse(R"({"indexingPolicy": {"includedPaths": [{"path": "/s/?"}], "excludedPaths": [{"path": "/*"}]}})"));
    items.clear();
    for (int n = 0; n < 300; ++n) items.push_back(Json::object({{n % 99 == 0 ? "a" : "n", n / 4.0}}));
    add_tile({});
    items = {Json::parse(R"({"n": 1e300, "s": "a", "tags": [1, "b"]})"), Json::parse(R"({"n": 0.1, "s": "bc"})")};
    add_tile({});
    items = {Json::parse(R"({"s": "a b b c", "v": [1, 2]})"), Json::parse(R"({"s": "b c", "v": [0.5, -3]})"),
             Json::object({})};
    add_tile(search_definition());
    return inputs;
}

}  // namespace orrery::fuzz
