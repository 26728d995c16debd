#include "planner/explain/operator_list.h"

#include <fmt/format.h>

#include "core/json/text.h"
#include "core/support/bytes.h"
#include "parser/printer.h"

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
        return term.kind == TermKind::Constant ? json::to_brief_text(json::view(term.constant)) : "the select list";
    }
    const std::string text = parser::print(*term.source);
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

void list_rows(const Block& block, const Route& route, std::vector<std::string>& lines);

void list_output(const Block& block, std::vector<std::string>& lines) {
    lines.push_back("Project: " + describe(*block.projection));
    if (block.distinct) lines.emplace_back("Distinct");
}

void list_grouping(const Grouping& grouping, std::vector<std::string>& lines) {
    std::vector<std::string> keys;
    std::vector<std::string> aggregates;
    for (const Grouping::Key& key : grouping.keys) keys.push_back(describe(*key.term));
    for (const Grouping::Aggregate& aggregate : grouping.aggregates)
        aggregates.push_back(parser::print(*aggregate.source));
    if (!keys.empty()) lines.push_back(fmt::format("Group: {}", fmt::join(keys, ", ")));
    if (!aggregates.empty()) lines.push_back(fmt::format("Aggregate: {}", fmt::join(aggregates, ", ")));
}

void list_rows(const Block& block, const Route& route, std::vector<std::string>& lines) {
    if (block.input == Block::Input::Items) lines.push_back(describe_read(route));
    if (block.input == Block::Input::Inner) {
        list_rows(*block.inner, route, lines);
        list_output(*block.inner, lines);
    }
    for (const Step& step : block.steps) {
        static constexpr std::string_view names[] = {"Filter", "Join", "Join each of"};
        std::string line = fmt::format("{}: {}", names[static_cast<std::size_t>(step.kind)], describe(*step.term));
        // The two comparisons of a BETWEEN have one text.
        if (lines.empty() || line != lines.back() || step.kind != Step::Kind::Filter) lines.push_back(std::move(line));
    }
    if (block.grouping) list_grouping(*block.grouping, lines);
}

}  // namespace

std::vector<std::string> list_operators(const Plan& plan, const Route& route) {
    std::vector<std::string> lines;
    list_rows(plan.root, route, lines);

    const std::string_view sort = (plan.top || plan.limit) && !plan.root.distinct ? "Top-k sort" : "Sort";
    if (plan.ranking) {
        const auto& scorers = plan.ranking->scorers;
        if (std::any_of(scorers.begin(), scorers.end(),
                        [](const Ranking::Scorer& scorer) { return scorer.search_terms != nullptr; })) {
            lines.emplace_back("Word statistics: every partition");
        }
        lines.push_back(
            fmt::format("{}: rank of {}", sort, parser::print(*plan.syntax->order_by->keys.front().expression)));
    } else if (!plan.order.empty()) {
        std::vector<std::string> keys;
        for (const SortKey& key : plan.order) keys.push_back(describe(*key.term) + (key.descending ? " DESC" : ""));
        lines.push_back(fmt::format("{}: {}", sort, fmt::join(keys, ", ")));
    }
    list_output(plan.root, lines);
    if (plan.offset)
        lines.push_back(fmt::format("Offset: {}, limit: {}", describe(*plan.offset), describe(*plan.limit)));
    if (plan.top) lines.push_back("Top: " + describe(*plan.top));
    return lines;
}

}  // namespace orrery::planner
