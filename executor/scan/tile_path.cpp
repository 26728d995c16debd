#include "executor/scan/tile_path.h"

#include <algorithm>

#include "core/support/vectorized.h"
#include "executor/scan/row_items.h"
#include "store/format/system_properties.h"
#include "store/search/declared_index.h"
#include "store/tiles/search.h"

namespace orrery::executor {
namespace {

namespace tiles = store::tiles;
using json::Need;
using json::Tag;
using json::Value;
using tiles::Code;
using tiles::Column;

Code greatest_code(const Index* codes, std::size_t size) {
    return support::vectorized([=] {
        Code greatest = 0;
        for (std::size_t i = 0; i < size; ++i) greatest = std::max(greatest, codes[i]);
        return greatest;
    });
}

Vector read_plain(const Column& column, Selection entries, json::Arena& arena) {
    const json::PackedNumbers numbers = column.numbers();
    if (numbers.format.has_long_integers()) {
        Value* out = arena.allocate_array<Value>(entries.size());
        const bool is_signed = numbers.format.kind == json::NumberFormat::Kind::Int64;
        entries.for_each([=](std::size_t i, std::size_t entry) {
            const auto bits = bytes::load<std::uint64_t>(numbers.bytes + entry * sizeof(std::uint64_t));
            out[i] = is_signed ? Value::integer(static_cast<std::int64_t>(bits)) : Value::exact(bits);
        });
        return Vector::of(out);
    }
    double* out = arena.allocate_array<double>(entries.size());
    numbers.unpack(entries, out);
    return Vector::of(out);
}

/// A vector with some value of the right type for each of `codes`, none of which is opaque.
Vector read_types(const Column& column, const Index* codes, std::size_t size, json::Arena& arena) {
    static const Value one_of_each[] = {
        Value(),           Value::null(),     Value::boolean(false),    Value::boolean(true),
        Value::integer(0), Value::string(""), Value::empty(Tag::Array), Value::empty(Tag::Object)};
    Index* types = arena.allocate_array<Index>(size);
    support::vectorized([=, strings = column.first_string_code(), array = column.array_code()] {
        for (std::size_t i = 0; i < size; ++i) {
            const Code code = codes[i];
            types[i] = std::min(code, tiles::first_number_code) + Code{code >= strings} + Code{code >= array} +
                       Code{code > array};
        }
    });
    return Vector::of(one_of_each).with_codes(types, std::size(one_of_each));
}

/// A value that is good only for its type and its length. It is the table of an array without the elements.
Value array_of_length(std::size_t length, json::Arena& arena) {
    char* count = arena.allocate(sizeof(std::uint16_t));
    bytes::store(count, static_cast<std::uint16_t>(length));
    return Value::borrow(Tag::Array, {count, sizeof(std::uint16_t)});
}

}  // namespace

TilePath* TilePath::find(Path names) {
    TilePath* path = this;
    for (const json::PropertyName& name : names) {
        if (indexing::is_past_every_item(path->path_)) return nullptr;
        auto member = path->members_.find(name.text);
        if (member == path->members_.end()) {
            auto made = std::make_unique<TilePath>(tile_, path->path_.member(name.text));
            made->parent_ = path;
            made->name_ = name;
            // Of the system properties, only `_ts` has a column.
            const auto system = path->parent_ == nullptr ? find_system_property(name.text) : std::nullopt;
            made->is_in_tiles_ = !system || system == SystemProperty::Timestamp;
            member = path->members_.emplace(name.text, std::move(made)).first;
        }
        path = member->second.get();
    }
    return path;
}

TilePath& TilePath::elements() {
    if (!elements_) {
        elements_ = std::make_unique<TilePath>(tile_, path_.elements());
        elements_->parent_ = this;
    }
    return *elements_;
}

std::size_t TilePath::entry_count() {
    if (parent_ == nullptr) return tile_.reader.tile().row_count();
    const std::size_t count = parent_->entry_count();
    return name_ ? count : parent_->column().array_offsets()[count];
}

const Column& TilePath::column() {
    if (serial_ != tile_.serial) {
        const bool has_column = is_in_tiles_ && !path_.text().empty();
        column_ = has_column ? tile_.reader.tile().column(path_, entry_count(), room_) : Column::all_opaque();
        serial_ = tile_.serial;
    }
    return column_;
}

Vector TilePath::read(Path path, Selection entries, Need need, json::Arena& arena) {
    if (path.empty() && path_.text().empty() && need != Need::All) return Vector::constant(Value::empty(Tag::Object));
    TilePath* found = find(path);
    return found != nullptr && !entries.empty() ? found->read_own(entries, need, arena) : Vector();
}

std::optional<ListVector> TilePath::read_lists(Path path, Selection entries, json::Arena& arena) {
    TilePath* found = find(path);
    return found != nullptr && !entries.empty() ? found->read_own_lists(entries, arena) : std::nullopt;
}

template <typename SearchIndex>
SearchIndex* TilePath::open_index(std::uint64_t identity, OpenIndex<SearchIndex>& open) {
    if (open.serial != tile_.serial || open.identity != identity) tile_.reader.open_search_index(identity, open.index);
    open.serial = tile_.serial;
    open.identity = identity;
    return !open.index.is_damaged() && open.index.entry_count() == entry_count() ? &open.index : nullptr;
}

store::search::TextIndex* TilePath::text_index(Path path, functions::Language language) {
    TilePath* found = find(path);
    if (found == nullptr) return nullptr;
    return found->open_index(store::search::text_index_identity(found->path_, language), found->text_index_);
}

store::search::VectorIndex* TilePath::vector_index(Path path) {
    TilePath* found = find(path);
    if (found == nullptr) return nullptr;
    return found->open_index(store::search::vector_index_identity(found->path_), found->vector_index_);
}

Vector TilePath::read_own(Selection entries, Need need, json::Arena& arena) {
    const Column& own = column();
    const std::size_t size = entries.size();
    if (own.is_plain())
        return need == Need::All ? read_plain(own, entries, arena) : Vector::constant(Value::integer(0));
    if (own.codes().is_constant()) {
        const Code code = own.codes()[0];
        if (code < own.array_code()) return Vector::constant(own.value(code));
        if (need == Need::Kind && code != own.opaque_code())
            return Vector::constant(Value::empty(code == own.array_code() ? Tag::Array : Tag::Object));
    }
    if (need == Need::Numbers) {
        if (const std::optional<Vector> arrays = fetch_long_arrays(entries, arena)) return *arrays;
        if (const std::optional<Vector> lists = read_number_lists(entries, arena)) return *lists;
    }

    const Index* codes = own.codes().read(entries, arena);
    const bool has_only_scalars = !own.has(tiles::array_kind | tiles::object_kind | tiles::opaque_kind);
    const Code greatest = has_only_scalars ? own.array_code() - 1 : greatest_code(codes, size);
    if (need == Need::Kind && greatest < own.opaque_code()) return read_types(own, codes, size, arena);
    // If few rows are selected, reading their values is cheaper than reading the whole dictionary.
    if (greatest >= own.array_code() || !json::suits_dictionary(own.array_code(), size))
        return read_each(entries, codes, need, arena);
    const Vector dictionary = own.dictionary(arena);
    return dictionary.with_codes(codes, own.array_code(), dictionary.type() == Vector::Type::Values);
}

Vector TilePath::read_each(Selection entries, const Index* codes, Need need, json::Arena& arena) {
    const Column& own = column();
    const auto read_container = [&](Index entry, Code code) {
        const bool needs_content = need == Need::All || need == Need::Numbers;
        if (code == own.object_code() && !needs_content) return Value::empty(Tag::Object);
        if (code == own.array_code()) {
            const std::size_t length = own.array_offsets()[entry + 1] - own.array_offsets()[entry];
            if (!needs_content && length <= 0xFFFF) return array_of_length(length, arena);
            if (const std::optional<Value> array = assemble_array(entry, arena)) return *array;
        }
        const Value value = fetch(entry, arena);
        return parent_ == nullptr ? value : arena.copy(value);
    };
    Value* out = arena.allocate_array<Value>(entries.size());
    const Column dictionary = own;  // The compiler can keep a copy in registers.
    for (std::size_t i = 0; i < entries.size(); ++i) {
        if (codes[i] < dictionary.array_code()) [[likely]] {
            out[i] = dictionary.value(codes[i]);
            if (out[i].is_string()) __builtin_prefetch(out[i].as_string().data());
        } else {
            out[i] = i > 0 && entries[i] == entries[i - 1] ? out[i - 1] : read_container(entries[i], codes[i]);
        }
    }
    return Vector::of(out);
}

/// Puts an array of scalars together from its elements, which is quicker than going to the item.
std::optional<Value> TilePath::assemble_array(Index entry, json::Arena& arena) {
    const Column& below = elements().column();
    if (below.has(tiles::array_kind | tiles::object_kind | tiles::opaque_kind)) return std::nullopt;
    assembled_.clear();
    for (Index element = column_.array_offsets()[entry], end = column_.array_offsets()[entry + 1]; element < end;
         ++element)
        assembled_.push_back(below.is_plain() ? below.numbers()[element] : below.value(below.codes()[element]));
    return arena.array(assembled_);
}

/// The value of one entry, from its item. It lasts until the next fetch, unless it is the whole item.
Value TilePath::fetch(Index entry, json::Arena& arena) {
    if (parent_ == nullptr) return read_stored(tile_.container, tile_.reader.fetch(entry), {}, arena);
    if (parent_->parent_ == nullptr)
        return read_stored(tile_.container, tile_.reader.fetch(entry), {&*name_, 1}, arena);
    if (name_) return parent_->fetch(entry, arena).member(*name_);

    const tiles::Integers& offsets = parent_->column().array_offsets();
    const Index array = tiles::first_not<Index>(0, static_cast<Index>(parent_->entry_count()),
                                                [&](Index before) { return offsets[before + 1] <= entry; });
    return parent_->fetch(array, arena).element(entry - offsets[array]);
}

std::optional<ListVector> TilePath::read_own_lists(Selection entries, json::Arena& arena) {
    const Column& own = column();
    if (own.has(tiles::opaque_kind) &&
        greatest_code(own.codes().read(entries, arena), entries.size()) == own.opaque_code())
        return std::nullopt;
    const tiles::Integers& offsets = own.array_offsets();
    if (!entries.is_range())
        return ListVector{&elements(), offsets.read(entries, arena), offsets.read(entries, arena, 1)};
    const Index* bounds = offsets.read(Selection::range(entries[0], entries.size() + 1), arena);
    return ListVector{&elements(), bounds, bounds + 1};
}

/// A column is checked whole before it is read. That costs more than going to a few items, if it holds embeddings.
std::optional<Vector> TilePath::fetch_long_arrays(Selection entries, json::Arena& arena) {
    // One fetch takes about as long as checking so many numbers. It is used for at most one in so many entries,
    // since a column that was checked a moment ago is far quicker.
    constexpr std::size_t elements_per_fetch = 16384;
    constexpr std::size_t entries_per_fetch = 128;
    const std::size_t count = entry_count();
    if (entries.size() * entries_per_fetch > count ||
        entries.size() * elements_per_fetch > column().array_offsets()[count])
        return std::nullopt;
    Value* out = arena.allocate_array<Value>(entries.size());
    entries.for_each(
        [&](std::size_t i, std::size_t entry) { out[i] = arena.copy(fetch(static_cast<Index>(entry), arena)); });
    return Vector::of(out);
}

std::optional<Vector> TilePath::read_number_lists(Selection entries, json::Arena& arena) {
    if (!column().has(tiles::array_kind) || !elements().column().is_plain()) return std::nullopt;
    const std::optional<ListVector> lists = read_own_lists(entries, arena);
    if (!lists) return std::nullopt;
    return Vector::of(new (arena.allocate_array<json::NumberLists>(1))
                          json::NumberLists{elements().column().numbers(), lists->begins, lists->ends});
}

}  // namespace orrery::executor
