// FROM, JOIN, WHERE, GROUP BY and the select list.

#include <algorithm>
#include <unordered_set>

#include <fmt/core.h>

#include "parser/printer.h"
#include "planner/binder/binder.h"
#include "planner/binder/names.h"
#include "planner/rewrite/simplify.h"

namespace orrery::planner {
namespace {

/// The service's default quota, which can be raised.
constexpr std::size_t usual_max_joins = 10;

/// Each JOIN can build on the values of the one before, so this also bounds how deep a computed value can be.
constexpr std::size_t max_joins = 100;

/// Every part of the select list is compared with each key.
constexpr std::size_t max_group_keys = 100;

/// Adds each conjunct of `condition` as a filter.
void add_filter(const TermPtr& condition, Block& block) {
    if (condition->kind == TermKind::And) {
        for (const TermPtr& conjunct : condition->operands) add_filter(conjunct, block);
    } else if (!json::view(condition->constant).is_true()) {
        block.steps.push_back({Step::Kind::Filter, condition});
    }
}

/// Moves each filter before every loop that it does not depend on. A volatile one depends on all that precede it.
void hoist_filters(Block& block) {
    std::vector<Slot> loop_slots;
    std::vector<std::vector<Step>> levels(1);  // Each but the first starts with a loop.
    for (Step& step : block.steps) {
        if (step.kind != Step::Kind::Filter) {
            loop_slots.push_back(step.slot);
            levels.emplace_back();
        }
        const Term& term = *step.term;
        const auto depends_on = [&](Slot slot) {
            return step.kind != Step::Kind::Filter || term.is_volatile ||
                   std::binary_search(term.variables.begin(), term.variables.end(), slot);
        };
        std::size_t level = loop_slots.size();
        while (level > 0 && !depends_on(loop_slots[level - 1])) --level;
        levels[level].push_back(std::move(step));
    }
    block.steps.clear();
    for (const std::vector<Step>& level : levels) block.steps.insert(block.steps.end(), level.begin(), level.end());
}

/// What a term starts from, which is null for the item, and the names that it follows from there.
std::pair<const Term*, std::span<const json::PropertyName>> as_path(const Term& term) {
    if (term.kind == TermKind::Member) return {&term.operand(0), term.names};
    if (term.kind == TermKind::Path || term.kind == TermKind::Item) return {nullptr, term.names};
    return {&term, {}};
}

/// `term` in terms of a group's key, if it is that key or a property of it.
TermPtr through_key(const Term& term, const Grouping::Key& key) {
    const auto [start, names] = as_path(term);
    const auto [key_start, key_names] = as_path(*key.term);
    const bool has_same_start =
        start != nullptr && key_start != nullptr ? same_term(*start, *key_start) : start == key_start;
    const auto [rest, unmatched] = std::mismatch(names.begin(), names.end(), key_names.begin(), key_names.end());
    if (!has_same_start || unmatched != key_names.end()) return nullptr;
    if (rest == names.end()) return make_variable(key.slot, term.source);
    return make_term({.kind = TermKind::Member,
                      .operands = {make_variable(key.slot)},
                      .names = {rest, names.end()},
                      .source = term.source});
}

/// The first aggregate that is not a whole item of the select list, or null.
const syntax::Expression* first_composed_aggregate(const Grouping& grouping, const syntax::Select& select) {
    std::unordered_set<const syntax::Expression*> items;
    for (const syntax::SelectItem& item : select.items) items.insert(item.expression.get());
    for (const Grouping::Aggregate& aggregate : grouping.aggregates) {
        if (!items.contains(aggregate.source)) return aggregate.source;
    }
    return nullptr;
}

}  // namespace

void Binder::bind_query() {
    const syntax::Query& query = *plan_.syntax;
    Scope scope;
    plan_.root = bind_rows(query, scope, true);
    if (query.where) add_filter(bind(*query.where, scope), plan_.root);
    bind_output(query, scope, plan_.root);
    bind_order(query, scope);
    bind_limits(query, scope);
}

Block Binder::bind_subquery(const syntax::Query& query, const Scope& outer, bool may_read_container,
                            bool negate_where) {
    if (query.order_by) {
        refuse(query.order_by->span, query.order_by->rank ? "SC2228" : "SC2202",
               fmt::format("'ORDER BY{}' is not supported in a subquery", query.order_by->rank ? " RANK" : ""));
    }
    if (query.select.top) refuse(query.select.top->span, "SC2203", "'TOP' is not supported in a subquery");
    if (query.offset_limit) refuse(query.offset_limit->span, "SC2204", "'OFFSET LIMIT' is not supported in a subquery");

    Scope scope{.outer = &outer};
    Block block = bind_rows(query, scope, may_read_container);
    TermPtr condition = query.where ? bind(*query.where, scope) : make_constant(true);
    if (negate_where) {
        condition = simplify({.kind = TermKind::Conditional,
                              .operands = {condition, make_constant(false), make_constant(true)},
                              .source = condition->source});
    }
    add_filter(condition, block);
    bind_output(query, scope, block);
    return block;
}

Block Binder::bind_rows(const syntax::Query& query, Scope& scope, bool may_read_container) {
    Block block{.first_slot = plan_.slot_count};
    for (const syntax::Source& source : query.sources) {
        if (&source != query.sources.data()) count_join(source.span);
        bind_source(source, scope, block, std::exchange(may_read_container, false));
    }
    return block;
}

void Binder::count_join(SourceSpan span) {
    if (++join_count_ > max_joins) refuse(span, "", fmt::format("a query may have at most {} JOINs", max_joins));
    if (join_count_ <= usual_max_joins) return;
    caution("join-quota", span,
            fmt::format("the service allows {} JOINs in a query unless its quota is raised", usual_max_joins));
}

void Binder::bind_source(const syntax::Source& source, Scope& scope, Block& block, bool may_read_container) {
    TermPtr value = bind_collection(*source.collection, scope, block, may_read_container);
    value = add_loop(source.iterates ? Step::Kind::Iterate : Step::Kind::Bind, value, block);

    const auto alias = source.alias ? source.alias : implied_name(*source.collection);
    const auto is_taken = [&](const Alias& other) { return other.name == alias->text; };
    if (alias && std::any_of(scope.aliases.begin(), scope.aliases.end(), is_taken)) {
        refuse(alias->span, "SC2021", fmt::format("the alias '{}' is used more than once", alias->text));
    }
    scope.aliases.push_back({alias ? alias->text : "", std::move(value)});
}

TermPtr Binder::bind_collection(const syntax::Expression& collection, Scope& scope, Block& block,
                                bool may_read_container) {
    if (const auto* property = collection.as<syntax::Property>()) {
        return simplify({.kind = TermKind::Member,
                         .operands = {bind_collection(*property->object, scope, block, may_read_container)},
                         .names = {json::PropertyName(property->name.text)},
                         .source = &collection});
    }
    if (const auto* subscript = collection.as<syntax::Subscript>()) {
        const TermPtr container = bind_collection(*subscript->container, scope, block, may_read_container);
        return bind_subscript(container, bind(*subscript->index, scope), collection);
    }
    if (const auto* subquery = collection.as<syntax::Subquery>()) {
        return join_subquery(bind_subquery(*subquery->query, scope, may_read_container), block, collection);
    }
    if (!may_read_container) return bind(collection, scope);
    block.input = Block::Input::Items;
    return make_term({.kind = TermKind::Item, .source = &collection});
}

/// Makes `block` loop over the rows of `inner`, and returns the term for the current one.
TermPtr Binder::join_subquery(Block inner, Block& block, const syntax::Expression& source) {
    const bool reads_container = inner.input != Block::Input::OneRow;
    if (!inner.grouping && !inner.distinct) {
        if (reads_container)
            std::tie(block.input, block.inner, block.inner_slot) = std::tie(inner.input, inner.inner, inner.inner_slot);
        block.steps.insert(block.steps.end(), inner.steps.begin(), inner.steps.end());
        return inner.projection;
    }
    if (reads_container) {
        block.input = Block::Input::Inner;
        block.inner = std::make_shared<Block>(std::move(inner));
        block.inner_slot = plan_.slot_count++;
        return make_variable(block.inner_slot, &source);
    }
    const bool is_scalar = inner.gives_at_most_one_row();
    TermPtr rows = make_term({.kind = TermKind::Subquery,
                              .block = std::make_shared<Block>(std::move(inner)),
                              .subquery = is_scalar ? syntax::SubqueryKind::Scalar : syntax::SubqueryKind::Array,
                              .source = &source});
    return is_scalar ? rows : add_loop(Step::Kind::Iterate, std::move(rows), block);
}

/// Adds a Bind or Iterate step, or a cheaper equivalent, and returns the term for its value.
TermPtr Binder::add_loop(Step::Kind kind, TermPtr term, Block& block) {
    if (kind == Step::Kind::Bind && is_cheap_to_repeat(*term)) {
        // Every variable is defined, except a group's, which no FROM of this block can have introduced.
        const bool is_own_variable = term->kind == TermKind::Variable && term->index >= block.first_slot;
        if (!is_always_defined(*term) && !is_own_variable) add_filter(make_is_defined(term), block);
        return term;
    }
    block.steps.push_back({kind, std::move(term), plan_.slot_count++});
    return make_variable(block.steps.back().slot, block.steps.back().term->source);
}

void Binder::bind_output(const syntax::Query& query, Scope& scope, Block& block) {
    if (query.group_by.size() > max_group_keys)
        refuse(query.group_by[max_group_keys]->span, "",
               fmt::format("GROUP BY may have at most {} keys", max_group_keys));
    hoist_filters(block);
    const Slot end_of_row_slots = plan_.slot_count;
    Grouping grouping;
    scope.in_group_key = true;
    for (TermPtr& key : bind_all(query.group_by, scope)) grouping.keys.push_back({std::move(key), plan_.slot_count++});
    scope.in_group_key = false;

    scope.grouping = &grouping;
    block.projection = bind_projection(query, scope);
    scope.grouping = nullptr;
    block.distinct = query.select.distinct;
    if (grouping.keys.empty() && grouping.aggregates.empty()) return;

    block.projection = rewrite(block.projection, [&](const TermPtr& term) -> TermPtr {
        if (term->is_invariant()) return term;
        for (const Grouping::Key& key : grouping.keys) {
            if (TermPtr grouped = through_key(*term, key)) return grouped;
        }
        const Term* start = as_path(*term).first;
        const bool is_row_variable = start != nullptr && start->kind == TermKind::Variable &&
                                     start->index >= block.first_slot && start->index < end_of_row_slots;
        const bool is_item =
            (start == nullptr || start->kind == TermKind::ItemNumber) && block.input == Block::Input::Items;
        if (!is_row_variable && !is_item) return nullptr;
        refuse(term->source->span, "SC2102",
               fmt::format("'{}' is in the select list, but is neither in GROUP BY nor inside an aggregate function",
                           parser::print(*term->source)));
    });
    if (const auto* composed = first_composed_aggregate(grouping, query.select);
        composed && block.input != Block::Input::OneRow) {
        caution(composed_aggregate_rule, composed->span,
                "across partitions, the service refuses an aggregate inside a larger expression");
    }
    block.grouping = std::move(grouping);
}

TermPtr Binder::bind_projection(const syntax::Query& query, Scope& scope) {
    const syntax::Select& select = query.select;
    if (select.kind == syntax::SelectKind::Value) return bind(*select.items.front().expression, scope);
    if (select.kind == syntax::SelectKind::Star) {
        if (!query.group_by.empty()) refuse(select.span, "SC2041", "'SELECT *' is not valid with GROUP BY");
        if (scope.aliases.size() == 1) return scope.aliases.front().value;
        refuse(select.span, "SC2040", "'SELECT *' needs exactly one source in FROM",
               scope.aliases.empty() ? "add FROM c"
                                     : "name what to return, as in SELECT VALUE " + scope.aliases.front().name);
    }
    return bind_object(named_items(select), nullptr, scope);
}

void Binder::refuse(SourceSpan span, std::string code, std::string message, std::string hint) const {
    throw Error::in_query(plan_.sql, span, std::move(code), std::move(message), std::move(hint));
}

/// Keeps the first caution under each rule.
void Binder::caution(std::string_view rule, SourceSpan span, std::string message) {
    const auto is_same_rule = [&](const Caution& other) { return other.rule == rule; };
    if (std::none_of(plan_.cautions.begin(), plan_.cautions.end(), is_same_rule)) {
        plan_.cautions.push_back({rule, std::move(message), span});
    }
}

}  // namespace orrery::planner
