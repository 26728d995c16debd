#include "planner/explain/cautions.h"

#include <algorithm>

#include <fmt/core.h>

#include "parser/printer.h"
#include "parser/words.h"
#include "planner/rewrite/simplify.h"

namespace orrery::planner {
namespace {

bool same_but_for_case(const json::PropertyName& left, const json::PropertyName& right) {
    return parser::same_word(left.text, right.text);
}

bool is_path(const Term& term, const partition::KeyPath& path) {
    return term.kind == TermKind::Path && term.names == path.names;
}

/// Whether `term` is a function or an operator applied to `path`, at any depth.
bool wraps(const Term& term, const partition::KeyPath& path) {
    return term.kind == TermKind::Apply &&
           std::any_of(term.operands.begin(), term.operands.end(),
                       [&](const TermPtr& operand) { return is_path(*operand, path) || wraps(*operand, path); });
}

/// Looks in `filter` for the first sign that its author meant to fix `path`.
std::optional<Caution> find_slip(const Term& filter, const partition::KeyPath& path) {
    std::optional<Caution> slip;
    visit(filter, [&](const Term& term) {
        if (slip || term.source == nullptr) return;
        if (term.kind == TermKind::Path && !is_path(term, path) &&
            std::equal(term.names.begin(), term.names.end(), path.names.begin(), path.names.end(), same_but_for_case)) {
            slip = {"key-case",
                    fmt::format("{} is not the key's {}: property names are case-sensitive",
                                parser::print(*term.source), path.text),
                    term.source->span};
        }
        const bool is_equality = term.kind == TermKind::In ||
                                 (term.kind == TermKind::Compare && term.comparison == functions::Comparison::Equal);
        const Term& subject = is_equality ? term.operand(0) : term;
        const bool ignores_case = means(term, functions::Meaning::StringEquality);
        if ((is_equality || ignores_case) && wraps(subject, path)) {
            slip = {"wrapped-key",
                    fmt::format("{} hides the key's {} from routing: compare the property itself",
                                parser::print(*subject.source), path.text),
                    subject.source->span};
        }
    });
    return slip;
}

/// Whether `index`, one entry of `compositeIndexes`, lists exactly the sort keys, in their directions or all reversed.
bool serves(json::Value index, const std::vector<SortKey>& order) {
    if (index.size() != order.size()) return false;
    std::size_t reversed = 0;
    for (std::size_t i = 0; i < order.size(); ++i) {
        const json::Value path = index.element(i).member("path");
        if (!path.is_string() || !is_path(*order[i].term, partition::KeyPath::parse(path.as_string()))) return false;
        const json::Value direction = index.element(i).member("order");
        const bool descending = direction.is_string() && parser::same_word(direction.as_string(), "descending");
        reversed += descending != order[i].descending ? 1 : 0;
    }
    return reversed == 0 || reversed == order.size();
}

bool lacks_composite_index(const Plan& plan, json::Value indexing_policy) {
    if (plan.order.size() < 2) return false;
    for (const json::Value index : indexing_policy.member("compositeIndexes").elements()) {
        if (serves(index, plan.order)) return false;
    }
    return true;
}

}  // namespace

std::vector<Caution> cautions_for(const Plan& plan, const Route& route, const partition::KeyDefinition& key,
                                  json::Value indexing_policy) {
    std::vector<Caution> cautions = plan.cautions;
    const bool crosses_partitions = route.kind == RouteKind::Targeted || route.kind == RouteKind::FanOut;
    if (!crosses_partitions)
        std::erase_if(cautions, [](const Caution& caution) { return caution.rule == composed_aggregate_rule; });
    if (lacks_composite_index(plan, indexing_policy)) {
        cautions.push_back({composite_index_rule,
                            "the service needs a composite index with these properties, in this order, to sort by them",
                            plan.syntax->order_by->span});
    }
    for (std::size_t level = 0; crosses_partitions && level < key.levels(); ++level) {
        for (const Step& step : plan.item_block()->steps) {
            if (route.is_pinned[level] || step.kind != Step::Kind::Filter) continue;
            if (auto slip = find_slip(*step.term, key.paths()[level])) {
                cautions.push_back(std::move(*slip));
                break;
            }
        }
    }
    return cautions;
}

}  // namespace orrery::planner
