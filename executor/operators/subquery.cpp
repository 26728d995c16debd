#include "executor/operators/subquery.h"

#include <numeric>

#include "executor/operators/group_table.h"
#include "executor/operators/steps.h"

namespace orrery::executor {
namespace {

using json::Value;
using syntax::SubqueryKind;

/// Gives some rows of a batch, once.
class OuterRows final : public Operator {
public:
    OuterRows(const Batch& batch, std::size_t first) : rows_(batch, Selection::range(first, batch.size() - first)) {}
    Batch* next() override { return std::exchange(is_left_, false) ? &rows_ : nullptr; }

private:
    Batch rows_;
    bool is_left_ = true;
};

/// The operators of a block's steps, over the rows of `batch` from `first` on.
Chain chain_over(const planner::Block& block, const Batch& batch, std::size_t first, Evaluator& evaluator) {
    boost::container::small_vector<const planner::Step*, 4> steps;
    for (const planner::Step& step : block.steps) steps.push_back(&step);
    Chain chain;
    chain.push_back(std::make_unique<OuterRows>(batch, first));
    add_steps({{steps.data(), steps.size()}}, chain, evaluator);
    return chain;
}

const Index* to_list(Selection indexes, json::Arena& arena) {
    Index* list = arena.allocate_array<Index>(indexes.size());
    indexes.for_each([=](std::size_t i, std::size_t index) { list[i] = static_cast<Index>(index); });
    return list;
}

Vector to_vector(Selection indexes, json::Arena& arena) {
    double* numbers = arena.allocate_array<double>(indexes.size());
    indexes.for_each([=](std::size_t i, std::size_t index) { numbers[i] = static_cast<double>(index); });
    return Vector::of(numbers);
}

/// Reduces the rows of each owner to the subquery's value. The rows must come in the order of their owners.
class Reduction {
public:
    Reduction(const planner::Term& subquery, std::size_t owner_count, json::Arena& arena)
        : kind_(subquery.subquery), owner_count_(owner_count), arena_(arena), kept_(arena.limit()) {
        if (kind_ == SubqueryKind::Exists) {
            exists_ = arena.allocate_array<json::Tag>(owner_count);
            std::fill_n(exists_, owner_count, json::Tag::False);
            return;
        }
        results_ = arena.allocate_array<Value>(owner_count);
        std::fill_n(results_, owner_count, kind_ == SubqueryKind::Array ? Value::empty(json::Tag::Array) : Value());
        if (subquery.block->distinct) seen_.emplace(2, std::span<const planner::Grouping::Aggregate>());
    }

    json::Need need() const { return kind_ == SubqueryKind::Exists ? json::Need::Kind : json::Need::All; }

    /// Whether further rows of `owner` can change nothing.
    bool is_settled(Index owner) const {
        if (kind_ == SubqueryKind::Exists) return exists_[owner] == json::Tag::True;
        return kind_ == SubqueryKind::First && results_[owner].is_defined();
    }

    void add(Selection owners, const Vector& values) {
        if (kind_ == SubqueryKind::Exists) {
            return owners.for_each(
                [&, is_always = values.is_constant() && values[0].is_defined()](std::size_t i, std::size_t owner) {
                    if (is_always || values[i].is_defined()) exists_[owner] = json::Tag::True;
                });
        }
        const Index* groups = nullptr;
        if (seen_) {
            const Vector keys[] = {to_vector(owners, arena_), values};
            groups = seen_->find_groups(keys, owners.size(), arena_);
            arena_.require(seen_->memory());
        }
        owners.for_each([&](std::size_t i, std::size_t owner) {
            // Groups are numbered in order of arrival, so a row is new if its group is the next one.
            if (groups != nullptr && groups[i] != distinct_count_) return;
            ++distinct_count_;
            if (values[i].is_defined()) add(static_cast<Index>(owner), values[i]);
        });
    }

    /// The arena may have been rewound as far as where it stood after the constructor.
    Vector finish() {
        if (kind_ == SubqueryKind::Exists) return Vector::of(exists_);
        end_array();
        for (Value& result : std::span(results_, owner_count_)) result = arena_.copy(result);
        return Vector::of(results_);
    }

private:
    void add(Index owner, Value value) {
        if (kind_ != SubqueryKind::Array) {
            if (kind_ == SubqueryKind::Last || !results_[owner].is_defined()) results_[owner] = kept_.copy(value);
            return;
        }
        if (owner != array_owner_) end_array();
        array_owner_ = owner;
        kept_.require(elements_.size() * sizeof(Value));
        elements_.push_back(kept_.copy(value));
    }

    void end_array() {
        if (!elements_.empty()) results_[array_owner_] = kept_.array(elements_);
        elements_.clear();
    }

    SubqueryKind kind_;
    std::size_t owner_count_;
    json::Arena& arena_;
    json::Arena kept_;  ///< Holds the results while the pipeline rewinds the workspace's arena.
    json::Tag* exists_ = nullptr;
    Value* results_ = nullptr;
    Index array_owner_ = 0;
    std::vector<Value> elements_;
    std::optional<GroupTable> seen_;
    Index distinct_count_ = 0;
};

void reduce_rows(const planner::Block& block, Batch& batch, Reduction& reduction, Evaluator& evaluator) {
    // Nested loops can give one owner any number of rows, so they start again after an owner that is settled.
    const bool skips_ahead = std::ranges::count(block.steps, planner::Step::Kind::Iterate, &planner::Step::kind) > 1;
    for (std::size_t first = 0; first < batch.size();) {
        const json::Arena::Mark mark = evaluator.arena.mark();
        const Chain chain = chain_over(block, batch, std::exchange(first, batch.size()), evaluator);
        Input input(*chain.back(), evaluator.workspace);
        Vector values;
        while (Batch* rows = input.next(
                   [&](Batch& some) { values = evaluator.evaluate(*block.projection, some, reduction.need()); })) {
            const Selection owners = rows->rows_in(&batch, evaluator.arena);
            reduction.add(owners, values);
            const Index last = owners[owners.size() - 1];
            if (reduction.is_settled(last) && (skips_ahead || last + 1 == batch.size())) {
                first = last + 1;
                break;
            }
        }
        evaluator.arena.rewind(mark);
    }
}

void reduce_groups(const planner::Block& block, Batch& batch, Reduction& reduction, Evaluator& evaluator) {
    json::Arena& arena = evaluator.arena;
    const planner::Grouping& grouping = *block.grouping;
    // The owner is the first part of a group's key. Without other keys, it is the number of the group.
    const bool has_keys = !grouping.keys.empty();
    GroupTable table(has_keys ? grouping.keys.size() + 1 : 0, grouping.aggregates);
    if (!has_keys) table.set_size(batch.size());

    const json::Arena::Mark mark = arena.mark();
    const Chain chain = chain_over(block, batch, 0, evaluator);
    Input input(*chain.back(), evaluator.workspace);
    GroupInput vectors;
    while (Batch* rows =
               input.next([&](Batch& some) { vectors = GroupInput::evaluate(grouping, some, evaluator, 1); })) {
        const Selection owners = rows->rows_in(&batch, arena);
        if (has_keys) vectors.keys[0] = to_vector(owners, arena);
        table.accumulate(has_keys ? table.find_groups(vectors.keys, rows->size(), arena) : to_list(owners, arena),
                         vectors, rows->size(), arena);
        arena.require(table.memory());
    }
    arena.rewind(mark);
    if (table.size() == 0) return;

    const Selection all = Selection::range(0, table.size());
    Selection owners = all;
    if (has_keys) {
        const Vector keys = table.key(0, all, arena);
        Index* list = arena.allocate_array<Index>(all.size());
        for (std::size_t group = 0; group < all.size(); ++group)
            list[group] = static_cast<Index>(keys[group].as_number());
        owners = {list, all.size()};
    }
    Batch groups(batch, owners);
    for (std::size_t i = 0; i < grouping.keys.size(); ++i)
        groups.bind(grouping.keys[i].slot, {table.key(i + 1, all, arena)});
    for (std::size_t i = 0; i < grouping.aggregates.size(); ++i)
        groups.bind(grouping.aggregates[i].slot, {table.result(i, all, arena)});
    reduction.add(owners, evaluator.evaluate(*block.projection, groups, reduction.need()));
    arena.rewind(mark);
}

}  // namespace

Vector run_subquery(const planner::Term& subquery, Batch& batch, Evaluator& evaluator) {
    Reduction reduction(subquery, batch.size(), evaluator.arena);
    (subquery.block->grouping ? reduce_groups : reduce_rows)(*subquery.block, batch, reduction, evaluator);
    return reduction.finish();
}

}  // namespace orrery::executor
