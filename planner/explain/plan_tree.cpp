#include "planner/explain/plan_tree.h"

#include <fmt/format.h>

#include "core/json/text.h"
#include "core/support/bytes.h"
#include "orrery/syntax.h"
#include "planner/physical/operators.h"
#include "planner/rewrite/simplify.h"

namespace orrery::planner {
namespace {

/// Generated SQL can hold a list of thousands.
constexpr std::size_t max_term_text = 200;

std::string describe(const Term& term) {
    if (term.source == nullptr) {
        std::vector<std::string> parts;
        for (const json::PropertyName& name : term.names) parts.push_back(name.text);
        if (term.kind == TermKind::Object) return fmt::format("{{{}}}", fmt::join(parts, ", "));
        if (term.kind == TermKind::Apply) return fmt::format("{}({})", term.function->name, describe(term.operand(0)));
        if (term.kind == TermKind::ItemKey) return "item key";
        if (term.kind == TermKind::ItemNumber) return "_rid";
        if (term.kind == TermKind::Path) return fmt::format("/{}", fmt::join(parts, "/"));
        return term.kind == TermKind::Constant ? json::to_brief_text(json::view(term.constant)) : "the select list";
    }
    const std::string text = syntax::print(*term.source);
    std::size_t end = std::min(text.size(), max_term_text);
    while (end < text.size() && !bytes::starts_character(text[end])) --end;
    return end < text.size() ? text.substr(0, end) + "..." : text;
}

std::string describe_read(const Route& route) {
    const std::size_t count = route.targets.size();
    const std::string_view plural = count == 1 ? "" : "s";
    if (route.is_point_read) return fmt::format("Point read: {} item{}", count, plural);
    switch (route.kind) {
        case RouteKind::SinglePartition: return "Scan: one logical partition";
        case RouteKind::Targeted: return fmt::format("Scan: {} key range{}", count, plural);
        case RouteKind::FanOut: return "Scan: every partition";
        case RouteKind::Empty: break;
    }
    return "Scan: nothing";
}

/// The first call in a filter that an index answers, if there is one. An index of vectors can only bound a distance.
const Term* indexed_call_in(const Term& term, bool is_compared = false) {
    if (term.has_index && (is_compared || !means(term, functions::Meaning::Distance))) return &term;
    const bool compares = term.kind == TermKind::Compare && std::ranges::any_of(term.operands, [](const TermPtr& side) {
                              return side->kind == TermKind::Constant || side->kind == TermKind::Invariant;
                          });
    for (const TermPtr& operand : term.operands) {
        if (const Term* call = indexed_call_in(*operand, compares)) return call;
    }
    return nullptr;
}

PlanNode::Kind kind_of_search(const Term& call) {
    return means(call, functions::Meaning::Distance) ? PlanNode::Kind::VectorSearch : PlanNode::Kind::TextSearch;
}

PlanNode::Kind kind_of(const Step& step) {
    using enum PlanNode::Kind;
    static constexpr PlanNode::Kind kinds[] = {Filter, Compute, Unnest};
    const Term* call = step.kind == Step::Kind::Filter ? indexed_call_in(*step.term) : nullptr;
    return call != nullptr ? kind_of_search(*call) : kinds[static_cast<std::size_t>(step.kind)];
}

std::string describe_search(PlanNode::Kind kind, std::string_view what) {
    return fmt::format("{} search: {}", kind == PlanNode::Kind::VectorSearch ? "Vector" : "Text", what);
}

std::string describe(const Step& step) {
    if (step.kind == Step::Kind::Filter && kind_of(step) != PlanNode::Kind::Filter)
        return describe_search(kind_of(step), describe(*step.term));
    static constexpr std::string_view names[] = {"Filter", "Compute", "Unnest"};
    return fmt::format("{}: {}", names[static_cast<std::size_t>(step.kind)], describe(*step.term));
}

std::string describe(const Grouping& grouping, bool is_distinct) {
    std::vector<std::string> keys;
    std::vector<std::string> aggregates;
    for (const Grouping::Key& key : grouping.keys) keys.push_back(describe(*key.term));
    if (is_distinct) return fmt::format("Distinct: {}", fmt::join(keys, ", "));
    for (const Grouping::Aggregate& aggregate : grouping.aggregates)
        aggregates.push_back(syntax::print(*aggregate.source));
    if (keys.empty()) return fmt::format("Aggregate: {}", fmt::join(aggregates, ", "));
    if (aggregates.empty()) return fmt::format("Group: {}", fmt::join(keys, ", "));
    return fmt::format("Aggregate: {} by {}", fmt::join(aggregates, ", "), fmt::join(keys, ", "));
}

/// Leaves out the parts that only break ties.
std::string describe(const Key& key) {
    std::vector<std::string> parts;
    for (const auto& [term, descending, form] : key) {
        if (form == KeyPart::Form::Counter) continue;
        const bool is_place = form == KeyPart::Form::Bytes && term->kind == TermKind::Variable;
        parts.push_back(is_place ? "place of the first row" : describe(*term) + (descending ? " DESC" : ""));
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

PlanNode subquery_tree(const Block& block);

/// Adds a branch for each subquery that `term` holds directly.
void add_subqueries(const Term& term, PlanNode& node) {
    if (term.block) node.inputs.push_back(subquery_tree(*term.block));
    for (const TermPtr& operand : term.operands) {
        if (operand->has_subquery) add_subqueries(*operand, node);
    }
}

/// Puts a new root on `tree`.
void stack(PlanNode::Kind kind, std::string text, const Term* term, PlanNode& tree) {
    PlanNode root{.text = std::move(text), .kind = kind};
    if (term != nullptr && term->source != nullptr) root.span = term->source->span;
    if (!tree.text.empty()) root.inputs.push_back(std::move(tree));
    if (term != nullptr) add_subqueries(*term, root);
    tree = std::move(root);
}

PlanNode subquery_tree(const Block& block) {
    PlanNode tree;
    for (const Step& step : block.steps) stack(kind_of(step), describe(step), step.term.get(), tree);
    if (block.grouping) stack(PlanNode::Kind::Aggregate, describe(*block.grouping, false), nullptr, tree);
    stack(PlanNode::Kind::Subquery,
          fmt::format("Subquery: {}{}", block.distinct ? "DISTINCT " : "", describe(*block.projection)),
          block.projection.get(), tree);
    return tree;
}

struct Describer {
    std::string operator()(const Scan& /*scan*/) const { return describe_read(route); }
    std::string operator()(const OneRow& /*source*/) const { return "One row"; }
    std::string operator()(const Step& step) const { return describe(step); }
    std::string operator()(const Enumerate& /*enumerate*/) const { return "Enumerate"; }
    std::string operator()(const Normalize& normalize) const { return "Sort key: " + describe(normalize.key); }
    std::string operator()(const Aggregate& aggregate) const {
        return describe(aggregate.grouping, aggregate.is_distinct);
    }
    std::string operator()(const Project& project) const { return "Project: " + describe(*project.term); }

    std::string operator()(const Search& search) const {
        return describe_search(kind_of_search(*search.score), "best by " + describe(*search.score));
    }

    std::string operator()(const Rank& rank) const {
        const auto has_words = [](const Ranking::Scorer& scorer) { return scorer.search_terms != nullptr; };
        std::string text = syntax::print(*plan.syntax->order_by->keys.front().expression);
        if (std::ranges::any_of(rank.ranking.scorers, has_words)) text += ", with word statistics from every partition";
        if (rank.is_search) return describe_search(PlanNode::Kind::TextSearch, "best by " + text);
        const bool has_index = std::ranges::any_of(rank.ranking.scorers, &Ranking::Scorer::has_index);
        return fmt::format("Rank{}: {}", has_index ? " by the full-text index" : "", text);
    }

    std::string operator()(const Sort& sort) const {
        return fmt::format("{}: {}", plan.top || plan.limit ? "Top-k sort" : "Sort", describe(sort.key));
    }

    std::string operator()(const Limit& /*limit*/) const {
        std::vector<std::string> clauses;
        if (plan.offset)
            clauses.push_back(fmt::format("OFFSET {} LIMIT {}", describe(*plan.offset), describe(*plan.limit)));
        if (plan.top) clauses.push_back("TOP " + describe(*plan.top));
        return fmt::format("Limit: {}", fmt::join(clauses, ", "));
    }

    const Plan& plan;
    const Route& route;
};

struct Classifier {
    using Kind = PlanNode::Kind;
    Kind operator()(const Scan& /*scan*/) const { return route.is_point_read ? Kind::PointRead : Kind::Scan; }
    Kind operator()(const OneRow& /*source*/) const { return Kind::OneRow; }
    Kind operator()(const Step& step) const { return kind_of(step); }
    Kind operator()(const Enumerate& /*enumerate*/) const { return Kind::Enumerate; }
    Kind operator()(const Normalize& /*normalize*/) const { return Kind::SortKey; }
    Kind operator()(const Rank& rank) const { return rank.is_search ? Kind::TextSearch : Kind::Rank; }
    Kind operator()(const Search& search) const { return kind_of_search(*search.score); }
    Kind operator()(const Aggregate& groups) const { return groups.is_distinct ? Kind::Distinct : Kind::Aggregate; }
    Kind operator()(const Sort& /*sort*/) const { return plan.top || plan.limit ? Kind::TopK : Kind::Sort; }
    Kind operator()(const Project& /*project*/) const { return Kind::Project; }
    Kind operator()(const Limit& /*limit*/) const { return Kind::Limit; }

    const Plan& plan;
    const Route& route;
};

/// A tree is taken apart recursively, so its height is bounded. Further operators appear in the list alone.
constexpr std::size_t max_tree_height = 40;

}  // namespace

void describe_operators(const Plan& plan, const Route& route, Explanation& explanation) {
    const std::vector<Operator>& operators = plan.physical->operators;
    for (const Operator& op : operators) {
        const std::size_t number = explanation.operators.size();
        explanation.operators.push_back(std::visit(Describer{plan, route}, op));
        if (number >= max_tree_height / 2 && number + max_tree_height / 2 < operators.size()) {
            if (number == max_tree_height / 2)
                stack(PlanNode::Kind::Omitted, fmt::format("({} more operators)", operators.size() - max_tree_height),
                      nullptr, explanation.plan);
            continue;
        }
        const Step* step = std::get_if<Step>(&op);
        const Project* project = std::get_if<Project>(&op);
        stack(std::visit(Classifier{plan, route}, op), explanation.operators.back(),
              step != nullptr ? step->term.get() : (project != nullptr ? project->term.get() : nullptr),
              explanation.plan);
        explanation.plan.number = number;
    }
}

}  // namespace orrery::planner
