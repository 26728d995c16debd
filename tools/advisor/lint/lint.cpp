#include "tools/advisor/lint/lint.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/partition/unique_key.h"
#include "engine/internal.h"
#include "planner/explain/explanation.h"
#include "planner/planner.h"

namespace orrery::advisor {
namespace {

/// Whether the rows are one item or a part of it, so that the application could do without the query.
bool reads_one_item(const planner::Plan& plan, const planner::Route& route) {
    return route.is_point_read && route.kind == RouteKind::SinglePartition && route.targets.size() == 1 &&
           route.targets.front().id.kind != planner::Candidate::Kind::UnknownElements && !plan.root.inner &&
           !plan.root.grouping && plan.root.gives_at_most_one_row();
}

/// The first level that the filter fixes while it leaves the level before it open, so that the route is not narrowed.
std::optional<std::size_t> level_after_gap(const planner::Route& route, std::size_t levels) {
    if (route.targets.empty()) return std::nullopt;
    for (std::size_t level = 1; level < levels; ++level) {
        if (route.is_pinned[level] && !route.is_pinned[level - 1]) return level;
    }
    return std::nullopt;
}

class QueryCheck {
public:
    QueryCheck(const Query& query, const partition::KeyDefinition& key, json::Value definition)
        : query_(query), key_(key), definition_(definition) {}

    std::vector<Finding> run() && {
        try {
            const Call& call = query_.calls.front();
            check(*planner::specialize(planner::make_plan(call.sql, call.partition_key), definition_, {}));
        } catch (const Error& error) {
            const ErrorDetails& details = error.details();
            Finding& finding = add("invalid-query", details.position ? details.position->span : whole_query(),
                                   error.message() + (details.code.empty() ? "" : " (" + details.code + ")"));
            finding.suggestion = details.hint;
            finding.is_error = true;
            finding.is_allowed = false;
        }
        return std::move(findings_);
    }

private:
    void check(const planner::Plan& plan) {
        const planner::Bindings unbound(plan, {});
        json::Arena arena;
        const planner::Route route = planner::route(unbound, key_, arena);
        const Explanation explanation = planner::explain(unbound, route, key_, definition_.member("indexingPolicy"));
        const SourceSpan filter = plan.syntax->where ? plan.syntax->where->span : whole_query();

        if (route.kind == RouteKind::FanOut) {
            Finding& finding = add("fan-out", filter, "the query visits every partition: " + explanation.reason);
            finding.suggestion = explanation.suggestion;
            finding.is_error = true;
        } else if (allows("fan-out")) {
            add("needless-allow", whole_query(), "a comment allows a fan-out, but the query does not fan out")
                .suggestion = "remove the comment, so that a fan-out is noticed";
        }
        if (const auto level = level_after_gap(route, key_.levels())) {
            add("prefix-gap", filter,
                fmt::format("the filter fixes {} but not {}, which comes before it in the key, so that does not "
                            "narrow the route",
                            key_.paths()[*level].text, key_.paths()[*level - 1].text))
                .suggestion = explanation.suggestion;
        }
        if (route.kind == RouteKind::Empty && plan.item_block() != nullptr) add("no-match", filter, explanation.reason);
        if (reads_one_item(plan, route)) {
            add("point-read", filter, "the filter fixes the whole key and the id, so the query could be a point read")
                .suggestion = "read the item by its id and key, which costs about 1 RU where a query costs 2.5 or more";
        }
        for (const QueryWarning& warning : explanation.warnings)
            add(warning.rule, warning.position.span, warning.message);
    }

    SourceSpan whole_query() const { return {query_.text_offset(), query_.text_offset() + query_.text().size()}; }

    bool allows(std::string_view rule) const { return std::ranges::count(query_.allowed_rules, rule) > 0; }

    Finding& add(const std::string& rule, SourceSpan span, std::string message) {
        // Whoever allows a fan-out has accepted the gap that causes it.
        const bool explains_allowed =
            rule == "prefix-gap" && !findings_.empty() && findings_.front().is_error && findings_.front().is_allowed;
        return findings_.emplace_back(Finding{.rule = rule,
                                              .is_allowed = allows(rule) || explains_allowed,
                                              .start = query_.place_of(span.start),
                                              .end = query_.place_of(span.end),
                                              .message = std::move(message)});
    }

    const Query& query_;
    const partition::KeyDefinition& key_;
    json::Value definition_;
    std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> lint(std::span<const Query> queries, const ContainerProperties& container,
                          const Place& definition) {
    const Json complete = engine::complete_definition(container);
    const partition::KeyDefinition key(container.partition_key, container.hash_version);

    std::vector<Finding> findings;
    if (const auto why = why_unique_keys_are_useless(key); !why.empty() && !container.unique_keys.empty()) {
        findings.push_back({.rule = "useless-unique-key",
                            .start = definition,
                            .end = definition,
                            .message = std::string(why),
                            .suggestion = "take /id out of the partition key, or make the id from the unique values"});
    }
    for (const Query& query : queries) {
        std::ranges::move(QueryCheck(query, key, json::view(complete)).run(), std::back_inserter(findings));
    }
    return findings;
}

}  // namespace orrery::advisor
