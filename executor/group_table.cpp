#include "executor/group_table.h"

#include <algorithm>
#include <limits>

#include "core/json/compare.h"
#include "core/support/short_bytes.h"

namespace orrery::executor {
namespace {

using functions::Accumulator;
using functions::AggregateKind;

/// Applies `change`, and charges to `claim` whatever it makes the accumulator keep.
template <typename Change>
void update(Accumulator& accumulator, support::MemoryClaim& claim, const Change& change) {
    if (accumulator.kind() <= AggregateKind::Avg) return change();
    claim.shrink(accumulator.heap_size());
    change();
    claim.grow(accumulator.heap_size());
}

/// A quick test, which may miss that two values are equal.
bool is_same_scalar(json::Value left, json::Value right) {
    if (left.tag() != right.tag() || left.is_container()) return false;
    if (left.is_string()) return bytes::equal(left.as_string(), right.as_string());
    return !left.is_number() || left.as_number() == right.as_number();
}

}  // namespace

GroupTable::GroupTable(const planner::Grouping& grouping, support::MemoryBudget& budget)
    : grouping_(grouping), claim_(budget, "grouping"), key_contents_(std::numeric_limits<std::size_t>::max()) {
    if (grouping.keys.empty()) open_group({});
}

void GroupTable::add_row(Evaluator& evaluator) {
    row_key_.clear();
    for (const planner::Grouping::Key& key : grouping_.keys) row_key_.push_back(evaluator.evaluate(*key.term));
    const std::size_t group = group_of(row_key_);
    for (std::size_t i = 0; i < grouping_.aggregates.size(); ++i) {
        accumulate(group, i, evaluator.evaluate(*grouping_.aggregates[i].argument));
    }
}

void GroupTable::accumulate(std::size_t group, std::size_t aggregate, json::Value value) {
    Accumulator& target = accumulator(group, aggregate);
    update(target, claim_, [&] { target.add(value); });
}

void GroupTable::merge(const GroupTable& other) {
    const std::size_t key_count = grouping_.keys.size();
    const std::size_t aggregate_count = grouping_.aggregates.size();
    for (std::size_t theirs = 0; theirs < other.size(); ++theirs) {
        const std::size_t ours = group_of(std::span(other.keys_).subspan(theirs * key_count, key_count));
        for (std::size_t i = 0; i < aggregate_count; ++i) {
            Accumulator& target = accumulator(ours, i);
            update(target, claim_, [&] { target.merge(other.accumulators_[theirs * aggregate_count + i]); });
        }
    }
}

std::size_t GroupTable::group_of(std::span<const json::Value> key) {
    if (key.empty()) return 0;
    if (repeats_groups_ && std::equal(key.begin(), key.end(), &keys_[latest_group_ * key.size()], is_same_scalar))
        return latest_group_;
    row_sort_key_.clear();
    for (const json::Value value : key) json::append_sort_key(value, row_sort_key_);
    const auto [group, is_new] = index_.insert(row_sort_key_);
    if (is_new) open_group(key);
    repeats_groups_ = group == latest_group_;
    return latest_group_ = group;
}

void GroupTable::open_group(std::span<const json::Value> key) {
    for (const json::Value value : key) {
        claim_.grow(sizeof value + encoded_size(value));
        keys_.push_back(key_contents_.copy(value));
    }
    for (const planner::Grouping::Aggregate& aggregate : grouping_.aggregates) {
        claim_.grow(sizeof(Accumulator) + accumulators_.emplace_back(aggregate.kind).heap_size());
    }
}

void GroupTable::bind(std::size_t group, Evaluator& evaluator) const {
    const json::Value* key = keys_.data() + group * grouping_.keys.size();
    for (const planner::Grouping::Key& part : grouping_.keys) evaluator.set(part.slot, *key++);
    const Accumulator* result = accumulators_.data() + group * grouping_.aggregates.size();
    for (const planner::Grouping::Aggregate& aggregate : grouping_.aggregates) {
        evaluator.set(aggregate.slot, (result++)->result(evaluator.arena));
    }
}

}  // namespace orrery::executor
