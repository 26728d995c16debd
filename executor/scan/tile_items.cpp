#include "executor/scan/tile_items.h"

#include <algorithm>

namespace orrery::executor {
namespace {

/// Of a longer list of values, only the least and the greatest are looked for.
constexpr std::size_t max_values_sought = 16;

}  // namespace

bool TileItems::may_meet(const planner::Constraint& constraint) {
    using Kind = planner::Constraint::Kind;
    const auto may_meet_operand = [&](const planner::Constraint& operand) { return may_meet(operand); };
    if (constraint.kind == Kind::All) return std::ranges::all_of(constraint.operands(), may_meet_operand);
    if (constraint.kind == Kind::Any) return std::ranges::any_of(constraint.operands(), may_meet_operand);

    TilePath* path = root_.find(constraint.subject.path);
    if (path != nullptr && constraint.subject.is_element) {
        if (path->column().has(store::tiles::opaque_kind)) return true;
        if (!path->column().has(store::tiles::array_kind)) return false;
        path = path->elements().find(constraint.subject.path_in_element);
    }
    if (path == nullptr) return true;

    const store::tiles::Column& column = path->column();
    if (constraint.kind == Kind::Within) {
        const planner::Interval& interval = constraint.interval;
        return column.may_hold(interval.low,
                               interval.high.is_defined() ? interval.high : json::Value::empty(json::Tag::Object));
    }
    const planner::CandidateSet values = constraint.values;
    if (values.size() > max_values_sought) return column.may_hold(values.front().value, values.back().value);
    return std::ranges::any_of(values,
                               [&](const planner::Candidate& one) { return column.may_hold(one.value, one.value); });
}

Vector TileItems::keys(Selection entries, json::Arena& arena) {
    json::Value* out = arena.allocate_array<json::Value>(entries.size());
    entries.for_each([&](std::size_t i, std::size_t row) { out[i] = arena.string(tile_.reader.key(row)); });
    return Vector::of(out);
}

}  // namespace orrery::executor
