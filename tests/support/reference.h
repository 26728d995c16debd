#pragma once

// The oracle for the batch engine: nested loops over a list of items, with the scalar interpreter for every term. It
// reads the bound query, and shares nothing with the physical plan or the executor. It is meant to be plain, not quick.

#include <algorithm>
#include <map>
#include <numeric>
#include <vector>

#include "core/json/compare.h"
#include "orrery/container.h"
#include "planner/planner.h"
#include "planner/rewrite/bindings.h"

namespace orrery::testing {

/// Items in the order in which a scan gives them, each with its DOCUMENTID.
struct ReferenceItems {
    static ReferenceItems of(const Container& container) {
        ReferenceItems all;
        for (const Json& row :
             container.query("SELECT VALUE [c, DOCUMENTID(c)] FROM c", {}, {.threads = 1, .use_index = false})) {
            all.items.push_back(row.elements()[0]);
            all.numbers.push_back(*json::view(row).element(1).to_integer());
        }
        return all;
    }

    std::vector<Json> items;
    std::vector<std::int64_t> numbers;
};

/// Runs a query that has no ORDER BY RANK. It gives nothing if the query is volatile.
class Reference : private planner::BoundInterpreter {
public:
    static std::optional<Json> rows(std::string_view sql, const Parameters& parameters, const ReferenceItems& items) {
        const auto plan = planner::make_plan(sql);
        const planner::Bindings bindings(*plan, parameters);
        json::Arena arena;
        try {
            if (!plan->ranking) return Reference(bindings, items, arena).run();
        } catch (const std::bad_optional_access&) {
        }
        return std::nullopt;
    }

private:
    using Value = json::Value;
    using Values = std::vector<Value>;

    struct Row {
        std::map<planner::Slot, Value> slots{};
        std::size_t item = 0;
    };

    Reference(const planner::Bindings& bindings, const ReferenceItems& items, json::Arena& arena)
        : BoundInterpreter(bindings, arena), plan_(bindings.plan()), items_(items), arena_(arena) {}

    static bool comes_before(const Values& left, const Values& right) {
        return std::ranges::lexicographical_compare(left, right,
                                                    [](Value a, Value b) { return std::is_lt(json::compare(a, b)); });
    }
    static bool are_equal(const Values& left, const Values& right) {
        return std::ranges::equal(left, right, json::equal);
    }

    Value evaluate(const planner::Term& term, const Row& row) {
        const Row* outer = std::exchange(row_, &row);
        const Value value = try_evaluate(term).value();
        row_ = outer;
        return value;
    }

    std::optional<Value> leaf(const planner::Term& term) override {
        switch (term.kind) {
            case planner::TermKind::Item:
            case planner::TermKind::Path: return json::view(items_.items[row_->item]).at_path(term.names);
            case planner::TermKind::ItemNumber: return Value::integer(items_.numbers[row_->item]);
            case planner::TermKind::Variable: return row_->slots.at(term.index);
            case planner::TermKind::Subquery: return subquery(term);
            default: return BoundInterpreter::leaf(term);
        }
    }

    Value subquery(const planner::Term& term) {
        Values values;
        for (const Row& row : rows_of(*term.block, {*row_}, false)) {
            const Value value = evaluate(*term.block->projection, row);
            const bool is_repeat = term.block->distinct &&
                                   std::ranges::any_of(values, [&](Value seen) { return json::equal(seen, value); });
            if (value.is_defined() && !is_repeat) values.push_back(value);
        }
        if (term.subquery == syntax::SubqueryKind::Exists) return Value::boolean(!values.empty());
        if (term.subquery == syntax::SubqueryKind::Array) return arena_.array(values);
        return values.empty() ? Value()
                              : (term.subquery == syntax::SubqueryKind::Last ? values.back() : values.front());
    }

    void loop(std::span<const planner::Step> steps, Row row, std::vector<Row>& out) {
        constexpr std::size_t max_rows = 200'000;
        if (++work_ > max_rows) throw Error(Status::RequestTimeout, "the query is too long for the reference");
        if (steps.empty()) return out.push_back(std::move(row));
        const auto& [kind, term, slot] = steps.front();
        const Value value = evaluate(*term, row);
        if (kind == planner::Step::Kind::Filter && value.is_true()) loop(steps.subspan(1), row, out);
        Values bound;
        if (kind == planner::Step::Kind::Bind && value.is_defined()) bound = {value};
        for (const Value element : value.elements()) {
            if (kind == planner::Step::Kind::Iterate) bound.push_back(element);
        }
        for (const Value one : bound) {
            row.slots[slot] = one;
            loop(steps.subspan(1), row, out);
        }
    }

    /// The rows of a block before its projection. A subquery's groups come in order of arrival, and others by key.
    std::vector<Row> rows_of(const planner::Block& block, const std::vector<Row>& input, bool sorts_groups) {
        std::vector<Row> rows;
        for (const Row& row : input) loop(block.steps, row, rows);
        if (!block.grouping) return rows;

        std::map<Values, std::size_t, decltype(&comes_before)> numbers(&comes_before);
        std::vector<std::pair<Values, std::vector<Row>>> groups(block.grouping->keys.empty() ? 1 : 0);
        for (const Row& row : rows) {
            Values key;
            for (const auto& part : block.grouping->keys) key.push_back(evaluate(*part.term, row));
            const std::size_t number = numbers.try_emplace(key, numbers.size()).first->second;
            if (number == groups.size()) groups.emplace_back(key, std::vector<Row>());
            groups[number].second.push_back(row);
        }
        if (sorts_groups)
            std::ranges::sort(groups, comes_before, [](const auto& group) -> const Values& { return group.first; });

        rows.clear();
        for (const auto& [key, members] : groups) {
            Row& group = rows.emplace_back(sorts_groups ? Row() : input.front());
            for (std::size_t i = 0; i < key.size(); ++i) group.slots[block.grouping->keys[i].slot] = key[i];
            for (const auto& aggregate : block.grouping->aggregates) {
                Values arguments;
                for (const Row& member : members) arguments.push_back(evaluate(*aggregate.argument, member));
                group.slots[aggregate.slot] = functions::aggregate(aggregate.kind, arena_.array(arguments), arena_);
            }
        }
        return rows;
    }

    std::vector<Row> rows_of_query(const planner::Block& block) {
        std::vector<Row> input;
        if (block.input == planner::Block::Input::OneRow) input.emplace_back();
        for (std::size_t i = 0; block.input == planner::Block::Input::Items && i < items_.items.size(); ++i)
            input.push_back({.item = i});
        if (block.inner) {
            for (const Value value : project(*block.inner, rows_of_query(*block.inner), false))
                input.push_back({.slots = {{block.inner_slot, value}}});
        }
        return rows_of(block, input, true);
    }

    /// What DISTINCT compares: the members of an object that the query builds, or else the whole value.
    Values distinct_key(const planner::Term& projection, const Row& row) {
        if (projection.kind != planner::TermKind::Object) return {evaluate(projection, row)};
        Values key;
        for (const planner::TermPtr& member : projection.operands) key.push_back(evaluate(*member, row));
        return key;
    }

    void sort_by_distinct_key(const planner::Term& projection, std::vector<Row>& rows) {
        std::ranges::stable_sort(rows, comes_before, [&](const Row& row) { return distinct_key(projection, row); });
    }

    Values project(const planner::Block& block, std::vector<Row> rows, bool is_ordered) {
        if (block.distinct && !is_ordered) sort_by_distinct_key(*block.projection, rows);
        std::map<Values, bool, decltype(&comes_before)> seen(&comes_before);
        Values values;
        for (const Row& row : rows) {
            const Value value = evaluate(*block.projection, row);
            if (value.is_defined() && (!block.distinct || seen.emplace(Values{value}, true).second))
                values.push_back(value);
        }
        return values;
    }

    void sort(std::vector<Row>& rows) {
        const planner::Term& projection = *plan_.root.projection;
        const auto is_selected = [&](const planner::SortKey& key) {
            const auto is_key = [&](const planner::TermPtr& term) { return planner::same_term(*term, *key.term); };
            return projection.kind == planner::TermKind::Object ? std::ranges::any_of(projection.operands, is_key)
                                                                : is_key(plan_.root.projection);
        };
        // Ties are in the order of their distinct values where those settle the sort, and otherwise of their items.
        if (plan_.root.distinct && std::ranges::all_of(plan_.order, is_selected)) {
            sort_by_distinct_key(projection, rows);
        } else if (!plan_.root.inner && plan_.item_block() != nullptr) {
            std::ranges::stable_sort(rows, {}, [&](const Row& row) {
                const auto number = static_cast<std::uint64_t>(items_.numbers[row.item]);
                return plan_.order.front().descending ? ~number : number;
            });
        }
        for (auto key = plan_.order.rbegin(); key != plan_.order.rend(); ++key) {
            Values values;
            for (const Row& row : rows) values.push_back(evaluate(*key->term, row));
            std::vector<std::size_t> order(rows.size());
            std::iota(order.begin(), order.end(), 0);
            std::ranges::stable_sort(order, [&](std::size_t left, std::size_t right) {
                const std::weak_ordering place = json::compare(values[left], values[right]);
                return key->descending ? std::is_gt(place) : std::is_lt(place);
            });
            std::vector<Row> sorted;
            for (const std::size_t row : order) sorted.push_back(std::move(rows[row]));
            rows = std::move(sorted);
        }
    }

    Json run() {
        std::vector<Row> rows = rows_of_query(plan_.root);
        if (!plan_.order.empty()) sort(rows);
        const Values values = project(plan_.root, std::move(rows), !plan_.order.empty());
        const auto count = [&](const planner::TermPtr& term, std::size_t absent) {
            return term ? static_cast<std::size_t>(evaluate(*term, {}).as_number()) : absent;
        };
        const std::size_t first = std::min(count(plan_.offset, 0), values.size());
        const std::size_t size =
            std::min({count(plan_.limit, values.size()), count(plan_.top, values.size()), values.size() - first});
        return json::own(arena_.array(std::span(values).subspan(first, size)));
    }

    const planner::Plan& plan_;
    const ReferenceItems& items_;
    json::Arena& arena_;
    const Row* row_ = nullptr;
    std::size_t work_ = 0;
};

}  // namespace orrery::testing
