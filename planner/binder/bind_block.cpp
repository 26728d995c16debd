// FROM, JOIN, WHERE, GROUP BY and the select list.

#include <algorithm>
#include <unordered_set>

#include <fmt/core.h>

#include "core/functions/quotas.h"
#include "orrery/syntax.h"
#include "planner/binder/binder.h"
#include "planner/binder/grouped.h"
#include "planner/rewrite/simplify.h"

namespace orrery::planner {
namespace {

/// The service's default quota, which can be raised.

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

/// Whether `expression` names an alias.
bool reads_a_property(const syntax::Expression& expression) {
    bool reads = expression.as<syntax::Name>() != nullptr;
    for_each_child(expression, [&](const syntax::Expression& child) { reads = reads || reads_a_property(child); });
    return reads;
}

/// Whether `source` is a subquery with DISTINCT, GROUP BY or JOIN, or a subquery over one.
bool reshapes_rows(const syntax::Source& source) {
    const auto* subquery = source.collection->as<syntax::Subquery>();
    if (subquery == nullptr || subquery->query->sources.empty()) return false;
    const syntax::Query& query = *subquery->query;
    return query.select.distinct || !query.group_by.empty() || query.sources.size() > 1 ||
           reshapes_rows(query.sources.front());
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
    caution_over_subquery(query, plan_.root);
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
    caution_over_subquery(query, block);
    return block;
}

Block Binder::bind_rows(const syntax::Query& query, Scope& scope, bool may_read_container) {
    Block block{.first_slot = plan_.slot_count};
    for (const syntax::Source& source : query.sources) {
        if (&source != query.sources.data()) count_join(source.span);
        bind_source(source, scope, block, std::exchange(may_read_container, false));
        if (&source == query.sources.data()) scope.first_join_slot = plan_.slot_count;
    }
    return block;
}

void Binder::count_join(SourceSpan span) {
    if (++join_count_ > max_joins) refuse(span, "SC3002", fmt::format("a query may have at most {} JOINs", max_joins));
    if (join_count_ <= functions::max_joins) return;
    caution(rules::join_quota, span,
            fmt::format("the service allows {} JOINs in a query and its subqueries, unless its quota is raised",
                        functions::max_joins));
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
        origins_.emplace(plan_.slot_count, inner.projection);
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
    if (kind == Step::Kind::Bind) {
        origins_.emplace(plan_.slot_count, term);
    } else if (term->kind == TermKind::Subquery && term->subquery == syntax::SubqueryKind::Array) {
        origins_.emplace(plan_.slot_count, term->block->projection);
    } else if (const auto path = path_of(*term)) {
        element_paths_.emplace(plan_.slot_count, path->elements());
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
    for (const Grouping::Key& key : grouping.keys) origins_.emplace(key.slot, key.term);
    for (const syntax::ExpressionPtr& key : query.group_by) {
        if (reads_a_property(*key)) continue;
        refuse(key->span, "SC2110", fmt::format("the GROUP BY key '{}' reads no property", syntax::print(*key)),
               "write the expression itself, not its position; to aggregate all rows, leave GROUP BY out");
    }

    scope.grouping = &grouping;
    block.projection = bind_projection(query, scope);
    scope.grouping = nullptr;
    block.distinct = query.select.distinct;
    if (grouping.keys.empty() && grouping.aggregates.empty()) return;

    block.grouping = std::move(grouping);
    block.projection = in_terms_of_groups(block.projection, block, end_of_row_slots, [&](const Term& part) {
        refuse(part.source->span, "SC2102",
               fmt::format("'{}' is in the select list, but is neither in GROUP BY nor inside an aggregate function",
                           syntax::print(*part.source)));
    });
    if (const auto* composed = first_composed_aggregate(*block.grouping, query.select);
        composed && block.input != Block::Input::OneRow) {
        caution(
            rules::composed_aggregate, composed->span,
            "across partitions, the service refuses an aggregate inside a larger expression: fix the partition key, "
            "or select the aggregate alone");
    }
}

/// The service runs a subquery in FROM on each partition, and it is unknown what it makes of those rows afterwards.
/// Only some of its SDKs merge a count of distinct values.
void Binder::caution_over_subquery(const syntax::Query& query, const Block& block) {
    if (block.input == Block::Input::OneRow || !reshapes_rows(query.sources.front())) return;
    const bool aggregates = block.grouping && !block.grouping->aggregates.empty();
    if (!aggregates && !query.order_by && !query.select.top && !query.offset_limit) return;
    caution({"over-subquery"}, query.sources.front().span,
            "the service or its SDK may refuse ORDER BY, TOP, OFFSET or an aggregate over a subquery with DISTINCT, "
            "GROUP BY or JOIN, or give another answer: do that step in the program that reads the rows");
}

TermPtr Binder::bind_projection(const syntax::Query& query, Scope& scope) {
    const syntax::Select& select = query.select;
    if (select.kind == syntax::SelectKind::Value) return bind(*select.items.front().expression, scope);
    if (select.kind == syntax::SelectKind::Star) {
        if (!query.group_by.empty()) refuse(select.span, "SC2041", "'SELECT *' is not valid with GROUP BY");
        if (scope.aliases.size() == 1) return scope.aliases.front().value;
        if (scope.aliases.empty()) refuse(select.span, "SC1021", "'SELECT *' needs FROM", "add FROM c");
        refuse(select.span, "SC2042", "'SELECT *' is not valid with JOIN",
               "name what to return, as in SELECT VALUE " + scope.aliases.front().name);
    }
    return bind_object(named_items(select), nullptr, scope);
}

void Binder::refuse(SourceSpan span, std::string code, std::string message, std::string hint) const {
    throw Error::in_query(plan_.sql, span, std::move(code), std::move(message), std::move(hint));
}

void Binder::caution(const Rule& rule, SourceSpan span, std::string message) {
    plan_.add_caution({rule, std::move(message), span});
}

}  // namespace orrery::planner
