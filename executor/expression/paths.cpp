// The part of the evaluator that leads into documents, and reads only what a term needs of them.

#include <algorithm>

#include "core/support/vectorized.h"
#include "executor/expression/comparison.h"
#include "executor/expression/evaluator.h"
#include "executor/expression/map.h"
#include "planner/rewrite/simplify.h"

namespace orrery::executor {
namespace {

using json::Need;
using json::Tag;
using json::Value;
using planner::Term;
using planner::TermKind;

/// The elements of all `size` lists, in order.
Selection all_elements(const ListVector& lists, std::size_t size, json::Arena& arena) {
    if (lists.is_contiguous()) return Selection::range(lists.begins[0], lists.ends[size - 1] - lists.begins[0]);
    std::size_t count = 0;
    for (std::size_t row = 0; row < size; ++row) count += lists.ends[row] - lists.begins[row];
    // Most lists are short, and writing a few too many saves a branch that cannot be predicted.
    constexpr Index at_once = 8;
    Index* elements = arena.allocate_array<Index>(count + at_once);
    support::vectorized([=]() mutable {
        for (std::size_t row = 0; row < size; elements += lists.ends[row] - lists.begins[row], ++row) {
            const Index begin = lists.begins[row];
            for (Index done = 0, length = lists.ends[row] - begin; done == 0 || done < length; done += at_once) {
                const json::EightIndexes next = json::EightIndexes{0, 1, 2, 3, 4, 5, 6, 7} + (begin + done);
                std::memcpy(elements + done, &next, sizeof next);
            }
        }
    });
    return {elements, count};
}

/// Turns from False to True each of `results` whose list has a hit. `is_hit` has a byte for each element of the lists
/// in turn, and a word more that may be read.
void mark_lists_with_hits(const ListVector& lists, std::size_t size, const char* is_hit, Tag* results) {
    constexpr Index word = sizeof(std::uint64_t);
    const Index lengths = support::vectorized([=] {
        Index all = 0;
        const char* at = is_hit;
#pragma GCC unroll 4
        for (std::size_t row = 0; row < size; ++row) {
            const Index length = lists.ends[row] - lists.begins[row];
            const bool has_hit = (bytes::load<std::uint64_t>(at) & ((std::uint64_t{1} << 8 * length % 64) - 1)) != 0;
            results[row] = static_cast<Tag>(static_cast<int>(results[row]) | int{has_hit});
            at += length;
            all |= length;
        }
        return all;
    });
    // A word holds too little of a longer list.
    for (std::size_t row = 0; lengths >= word && row < size; ++row) {
        const Index length = lists.ends[row] - lists.begins[row];
        if (length >= word && std::memchr(is_hit, 1, length) != nullptr) results[row] = Tag::True;
        is_hit += length;
    }
}

constexpr std::size_t max_steps_located = 8;

}  // namespace

std::optional<Evaluator::Location> Evaluator::locate(const Term& term, Batch& batch) {
    if (term.kind == TermKind::Item || term.kind == TermKind::Path || term.kind == TermKind::Variable) {
        const Variable variable = batch.find(term.kind == TermKind::Variable ? term.index : item_slot, arena);
        if (variable.documents == nullptr) return std::nullopt;
        return Location{variable.documents, term.names, variable.entries, batch.all_rows()};
    }
    // Each step of a longer chain would try the rest of it again.
    if (term.weight > 2 * max_steps_located) return std::nullopt;
    if (term.kind == TermKind::Member) {
        std::optional<Location> location = locate(term.operand(0), batch);
        if (!location || !location->path.empty()) return std::nullopt;
        location->path = term.names;
        return location;
    }
    if (!planner::means(term, functions::Meaning::Subscript)) return std::nullopt;

    const std::int64_t position =
        functions::array_position(workspace.execution.bindings.value_of(term.operand(1)).value_or(Value()));
    const std::optional<Location> arrays = position >= 0 ? locate(term.operand(0), batch) : std::nullopt;
    const auto lists = arrays ? arrays->documents->read_lists(arrays->path, arrays->entries, arena) : std::nullopt;
    if (!lists) return std::nullopt;
    Index* entries = arena.allocate_array<Index>(arrays->rows.size());
    Index* rows = arena.allocate_array<Index>(arrays->rows.size());
    std::size_t count = 0;
    arrays->rows.for_each([&](std::size_t i, std::size_t row) {
        entries[count] = lists->begins[i] + static_cast<Index>(position);
        rows[count] = static_cast<Index>(row);
        count += position < lists->ends[i] - lists->begins[i] ? 1 : 0;
    });
    return Location{lists->elements, {}, {entries, count}, {rows, count}};
}

std::optional<Vector> Evaluator::read(const Term& term, Batch& batch, Need need) {
    if (const Vector* known = batch.recall(term)) return *known;
    const std::optional<Location> location = locate(term, batch);
    if (!location) return std::nullopt;

    const bool is_in_every_row = location->rows.size() == batch.size();
    if (!is_in_every_row && need == Need::Numbers) need = Need::All;
    const json::VectorPart found{location->rows,
                                 location->documents->read(location->path, location->entries, need, arena)};
    const Vector values = is_in_every_row ? found.values : json::scatter({&found, 1}, batch.size(), arena);
    if (need == Need::All) batch.remember(term, values);
    return values;
}

std::optional<Place> Evaluator::place_of(const Term& term, Batch& batch) {
    const std::optional<Location> location = locate(term, batch);
    if (!location || location->rows.size() < batch.size()) return std::nullopt;
    return Place{location->documents, location->path, location->entries};
}

std::optional<ListVector> Evaluator::evaluate_lists(const Term& term, Batch& batch) {
    const std::optional<Place> place = place_of(term, batch);
    return place ? place->documents->read_lists(place->path, place->entries, arena) : std::nullopt;
}

bool Evaluator::may_lie_within(const Term& term, Value least, Value greatest, Batch& batch) {
    const std::optional<Location> location = term.kind == TermKind::Path ? locate(term, batch) : std::nullopt;
    return !location || location->documents->may_hold(location->path, least, greatest);
}

/// ARRAY_CONTAINS for a constant, computed on the vector of all the elements. Gives nothing where there is none.
std::optional<Vector> Evaluator::search_arrays(const Term& arrays, Value wanted, bool is_partial, Batch& batch) {
    if (!wanted.is_defined()) return Vector();
    const bool is_by_member = is_partial && wanted.is_object();
    if (is_by_member && wanted.size() == 0) return std::nullopt;
    const std::optional<ListVector> lists = evaluate_lists(arrays, batch);
    if (!lists) return std::nullopt;

    const std::size_t size = batch.size();
    const Selection elements = all_elements(*lists, size, arena);
    Selection candidates = Selection::range(0, elements.size());
    const auto test_candidates = [&](Path path, Value value) {
        const Vector values = lists->elements->read(path, elements.take(candidates, arena), Need::All, arena);
        const Vector equal =
            compare(functions::Comparison::Equal, values, Vector::constant(value), candidates.size(), arena);
        return json::to_booleans(equal, candidates.size(), arena);
    };
    const Tag* matches = is_by_member ? nullptr : test_candidates({}, wanted);
    for (std::size_t i = 0; is_by_member && i < wanted.size() && !candidates.empty(); ++i) {
        if (i > 0) candidates = candidates.take(json::select(matches, candidates.size(), Tag::True, arena), arena);
        const json::PropertyName name{std::string(wanted.member_at(i).name)};
        matches = test_candidates({&name, 1}, wanted.member_at(i).value);
    }
    char* is_hit = arena.allocate(elements.size() + sizeof(std::uint64_t));
    std::fill_n(is_hit, elements.size() + sizeof(std::uint64_t), 0);
    support::vectorized([=] {
        candidates.for_each(
            [=](std::size_t i, std::size_t element) { is_hit[element] = matches[i] == Tag::True ? 1 : 0; });
    });

    Tag* results = arena.allocate_array<Tag>(size);
    Vector types[] = {evaluate(arrays, batch, Need::Kind)};
    const Vector without_hits = map_rows(types, size, arena, [&](std::span<const Vector> flat, std::size_t count) {
        Tag* out = arena.allocate_array<Tag>(count);
        for (std::size_t row = 0; row < count; ++row) out[row] = flat[0][row].is_array() ? Tag::False : Tag::Undefined;
        return Vector::of(out);
    });
    std::copy_n(json::to_booleans(without_hits, size, arena), size, results);
    mark_lists_with_hits(*lists, size, is_hit, results);
    return Vector::of(results);
}

}  // namespace orrery::executor
