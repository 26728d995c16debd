#include "planner/physical/lowering.h"

#include <algorithm>
#include <cassert>

#include "planner/rewrite/simplify.h"

namespace orrery::planner {
namespace {

using Form = KeyPart::Form;

/// Whether `term` calls nothing but type tests, so that it is cheap and cannot fail.
bool only_compares(const Term& term) {
    bool calls = false;
    visit(term, [&](const Term& part) {
        calls |= part.kind == TermKind::Apply && !means(part, functions::Meaning::TypeTest);
    });
    return !calls && !term.has_subquery;
}

/// In each run of filters, those that only compare go first and spare the others some rows. The others keep their
/// order, since one may guard the next against an error. Those that are volatile stay in place.
void put_cheap_filters_first(std::vector<Step>& steps) {
    const auto is_movable = [](const Step& step) { return step.kind == Step::Kind::Filter && !step.term->is_volatile; };
    for (auto begin = steps.begin(); (begin = std::find_if(begin, steps.end(), is_movable)) != steps.end();) {
        const auto end = std::find_if_not(begin, steps.end(), is_movable);
        std::stable_partition(begin, end, [](const Step& step) { return only_compares(*step.term); });
        begin = end;
    }
}

/// Makes one filter of neighbours that were written as one, such as the two comparisons of a BETWEEN.
void rejoin_filters(std::vector<Step>& steps) {
    std::vector<Step> joined;
    for (Step& step : steps) {
        Step* last = joined.empty() ? nullptr : &joined.back();
        if (last != nullptr && last->kind == Step::Kind::Filter && step.kind == Step::Kind::Filter &&
            step.term->source != nullptr && last->term->source == step.term->source &&
            last->term->kind == TermKind::Compare) {
            last->term =
                make_term({.kind = TermKind::And, .operands = {last->term, step.term}, .source = step.term->source});
        } else {
            joined.push_back(std::move(step));
        }
    }
    steps = std::move(joined);
}

class Lowering {
public:
    explicit Lowering(const Plan& plan) : plan_(plan), next_slot_(plan.slot_count) {}

    PhysicalPlan run() && {
        for (const SortKey& key : plan_.order) order_.push_back({key.term, key.descending});
        Block root = plan_.root;
        add_rows(root);
        if (plan_.ranking) {
            const Slot score = next_slot_++;
            const std::vector<Ranking::Scorer>& scorers = plan_.ranking->scorers;
            add(Rank{*plan_.ranking, score, scorers.size() == 1 && scorers.front().has_index && !root.distinct});
            order_ = {{make_variable(score, plan_.syntax->order_by->keys.front().expression.get()), true}};
        }
        const TermPtr projection = root.distinct ? add_distinct(root.projection, order_) : root.projection;

        if (order_.empty() && group_key_.empty()) {
            Key position = position_of_rows();
            add(Project{projection, std::move(position)});
        } else {
            const bool may_defer = !is_grouped_ && !has_loops_ && projection->variables.empty() &&
                                   !projection->is_volatile && is_always_defined(*projection);
            Key key = with_tie_breakers(order_);
            add_search(key.front());
            add(Sort{std::move(key), may_defer});
            add(Project{projection});
        }
        if (plan_.top || plan_.limit) add(Limit{});
        return {std::move(operators_)};
    }

private:
    void add(Operator op) { operators_.push_back(std::move(op)); }

    /// Adds the operators that give the rows of `block` before its projection, and rewrites its terms for them.
    void add_rows(Block& block) {
        if (block.input == Block::Input::Inner) {
            add_inner(block);
        } else {
            block.input == Block::Input::Items ? add(Scan{}) : add(OneRow{});
            reads_items_ = block.input == Block::Input::Items;
        }
        rejoin_filters(block.steps);
        put_cheap_filters_first(block.steps);
        for (const Step& step : block.steps) {
            has_loops_ |= step.kind == Step::Kind::Iterate;
            add(step);
        }
        if (!block.grouping) return;

        Aggregate aggregate{*block.grouping};
        if (std::ranges::any_of(aggregate.grouping.aggregates, functions::depends_on_order, &Grouping::Aggregate::kind))
            aggregate.position = add_normalize(position_of_rows());
        add_aggregate(std::move(aggregate));
    }

    /// The rows of a subquery in FROM stay in their slots: its projection is written out wherever it is used.
    void add_inner(Block& block) {
        Block inner = *std::exchange(block.inner, nullptr);
        add_rows(inner);
        Key unordered;
        TermPtr row = inner.distinct ? add_distinct(inner.projection, unordered) : inner.projection;
        if (!is_cheap_to_repeat(*row)) return add(Step{Step::Kind::Bind, row, block.inner_slot});
        if (!is_always_defined(*row)) add(Step{Step::Kind::Filter, make_is_defined(row)});

        const auto is_row = [&](const Term& term) {
            return term.kind == TermKind::Variable && term.index == block.inner_slot;
        };
        const Rewriter write_out = [&](const TermPtr& term) -> TermPtr {
            if (is_row(*term)) return row;
            if (term->kind != TermKind::Member || !is_row(term->operand(0))) return nullptr;
            return simplify(
                {.kind = TermKind::Member, .operands = {row}, .names = term->names, .source = term->source});
        };
        rewrite(block, write_out);
        for (KeyPart& part : order_) part.term = rewrite(part.term, write_out);
    }

    void add_aggregate(Aggregate aggregate) {
        group_key_.clear();
        for (const Grouping::Key& key : aggregate.grouping.keys)
            group_key_.push_back({make_variable(key.slot, key.term->source)});
        is_grouped_ = true;
        reads_items_ = has_loops_ = false;
        add(std::move(aggregate));
    }

    /// DISTINCT groups by the projection, or by its members if it builds an object. Returns the projection of a group,
    /// and rewrites `order` for the groups. A value has the place of its first row.
    TermPtr add_distinct(const TermPtr& projection, Key& order) {
        if (!reads_items_ && !has_loops_ && group_key_.empty()) return projection;
        const bool has_members = projection->kind == TermKind::Object && !projection->operands.empty();
        Grouping grouping;
        std::vector<TermPtr> values = has_members ? projection->operands : std::vector{projection};
        for (TermPtr& value : values) {
            grouping.keys.push_back({value, next_slot_++});
            value = make_variable(grouping.keys.back().slot, value->source);
        }

        Key of_groups;
        for (const KeyPart& part : order) {
            const auto key = std::ranges::find_if(grouping.keys, [&](const Grouping::Key& candidate) {
                return !part.term->is_volatile && same_term(*candidate.term, *part.term);
            });
            if (key != grouping.keys.end())
                of_groups.push_back({make_variable(key->slot, part.term->source), part.descending});
        }
        if (of_groups.size() < order.size()) {
            const TermPtr place = add_normalize(with_tie_breakers(order));
            grouping.aggregates.push_back({functions::AggregateKind::Min, place, next_slot_++, nullptr});
            of_groups = {{make_variable(grouping.aggregates.back().slot), false, Form::Bytes}};
        }
        order = std::move(of_groups);
        add_aggregate({.grouping = std::move(grouping), .is_distinct = true});
        if (!has_members) return values.front();
        return make_term(
            {.kind = TermKind::Object, .operands = values, .names = projection->names, .source = projection->source});
    }

    /// Where an index can bound the first part of a sort's key, a Search computes that part.
    void add_search(KeyPart& first) {
        if (!first.term->has_index || !first.descending) return;
        const Slot slot = next_slot_++;
        add(Search{first.term, slot});
        first.term = make_variable(slot, first.term->source);
    }

    TermPtr add_normalize(Key key) {
        const Slot slot = next_slot_++;
        add(Normalize{std::move(key), slot});
        return make_variable(slot);
    }

    /// Adds what tells apart the rows that come from one item or group.
    Key with_ordinal(Key key) {
        if (has_loops_) {
            const Slot slot = next_slot_++;
            add(Enumerate{slot});
            key.push_back({make_variable(slot), false, Form::Counter});
        } else if (!is_grouped_) {
            key.push_back({make_constant(0), false, Form::Counter});
        }
        return key;
    }

    /// The order that rows have without ORDER BY: that of their items' keys, or of their groups' keys.
    Key position_of_rows() {
        return with_ordinal(reads_items_ ? Key{{make_term({.kind = TermKind::ItemKey}), false, Form::Bytes}}
                                         : group_key_);
    }

    Key with_tie_breakers(Key key) {
        if (reads_items_) {
            // The SDKs expect ties in the order of their _rid, reversed for a descending sort.
            const bool descending = !plan_.ranking && !key.empty() && key.front().descending;
            key.push_back({make_term({.kind = TermKind::ItemNumber}), descending, Form::Counter});
        }
        const std::size_t written = key.size();
        for (const KeyPart& part : group_key_) {
            const auto is_same = [&](const KeyPart& other) { return same_term(*other.term, *part.term); };
            if (std::ranges::none_of(std::span(key).first(written), is_same)) key.push_back(part);
        }
        return with_ordinal(std::move(key));
    }

    const Plan& plan_;
    Slot next_slot_;
    std::vector<Operator> operators_;
    Key order_;

    // What is known of the rows that the last operator gives.
    bool reads_items_ = false;
    bool is_grouped_ = false;
    bool has_loops_ = false;
    Key group_key_;
};

}  // namespace

PhysicalPlan lower(const Plan& plan) {
    PhysicalPlan physical = Lowering(plan).run();
    assert(std::holds_alternative<Scan>(physical.operators.front()) == (plan.item_block() != nullptr));
    assert(physical.find<Project>() != nullptr);
    return physical;
}

}  // namespace orrery::planner
