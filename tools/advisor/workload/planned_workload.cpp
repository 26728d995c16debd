#include "tools/advisor/workload/planned_workload.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "planner/planner.h"
#include "planner/routing/router.h"
#include "tools/advisor/sample/heuristics.h"

namespace orrery::advisor {
namespace {

using partition::KeyPath;

/// Every call is routed under every candidate key, so a workload with more calls than this is sampled.
constexpr std::size_t max_calls = 10'000;
constexpr std::size_t max_fixed_paths = 16;
constexpr std::size_t max_paths_tried = 64;

void plan_calls(PlannedQuery& query, std::size_t most) {
    const std::vector<Call>& calls = query.source.calls;
    const std::size_t stride = (calls.size() + most - 1) / most;
    double total = 0;
    for (std::size_t i = 0; i < calls.size(); i += stride) total += calls[i].weight;
    std::shared_ptr<const planner::Plan> plan;
    for (std::size_t i = 0; i < calls.size(); i += stride) {
        if (!plan || plan->sql != calls[i].sql || !calls[i].partition_key.empty())
            plan = planner::make_plan(calls[i].sql, calls[i].partition_key);
        query.calls.emplace_back(planner::specialize(plan, {}, calls[i].parameters), calls[i].parameters,
                                 calls[i].weight / total);
    }
}

/// Finds the properties that a call fixes, by routing it with each one as the partition key.
std::vector<KeyPath> fixed_paths(const PlannedCall& call) {
    std::vector<KeyPath> fixed;
    for (const auto& names : std::span(call.plan->paths).first(std::min(call.plan->paths.size(), max_paths_tried))) {
        std::optional<KeyPath> path = to_key_path(names);
        if (!path) continue;
        json::Arena arena;
        const RouteKind kind = planner::route(call.bindings, partition::KeyDefinition({path->text}), arena).kind;
        if (kind == RouteKind::SinglePartition || kind == RouteKind::Targeted) fixed.push_back(std::move(*path));
    }
    return fixed;
}

}  // namespace

PlannedWorkload::PlannedWorkload(std::vector<Query> workload) {
    double total = 0;
    for (Query& source : workload) {
        PlannedQuery& query = queries.emplace_back(std::move(source));
        try {
            plan_calls(query, std::max<std::size_t>(max_calls / workload.size(), 1));
            total += query.source.frequency;
        } catch (const Error& error) {
            const auto& position = error.details().position;
            const Place place = query.source.place_of(position ? position->span.start : 0);
            if (!query.source.is_logged) {
                throw Error(error.status(), fmt::format("{}: {}", place.text(), error.message()),
                            {.code = error.details().code, .hint = error.details().hint});
            }
            left_out.push_back(place);
            queries.pop_back();
        }
    }

    std::map<std::string, double> shares;
    for (PlannedQuery& query : queries) {
        query.share = query.source.frequency / total;
        query.fixed = fixed_paths(query.calls.front());
        for (const KeyPath& path : query.fixed) shares[path.text] += query.share;
    }
    for (const auto& entry : shares) most_fixed.push_back(KeyPath::parse(entry.first));
    std::ranges::stable_sort(most_fixed, std::greater(), [&](const KeyPath& path) { return shares[path.text]; });
    if (most_fixed.size() > max_fixed_paths) most_fixed.resize(max_fixed_paths);
}

double PlannedWorkload::share_fixing(std::span<const KeyPath> paths) const {
    double share = 0;
    for (const PlannedQuery& query : queries) {
        const auto is_fixed = [&](const KeyPath& path) { return std::ranges::count(query.fixed, path) > 0; };
        if (std::ranges::all_of(paths, is_fixed)) share += query.share;
    }
    return share;
}

}  // namespace orrery::advisor
