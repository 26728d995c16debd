#include "tools/advisor/simulation/reads.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/partition/request_charge.h"
#include "planner/routing/router.h"

namespace orrery::advisor {
namespace {

using planner::Candidate;

/// How many values a list is taken to have when it is a parameter without a value.
constexpr std::size_t assumed_list_size = 3;
constexpr double items_per_page = 100;
constexpr double assumed_row_size = 100;
/// Splits leave a physical partition between half full and full.
constexpr double typical_fill = 0.7;

/// A key prefix to read. A level whose value is not known has no hash.
using Pattern = std::vector<std::optional<Hash>>;
/// How many different prefixes of each pattern a call reads.
using Patterns = std::map<Pattern, std::size_t>;

void add_patterns(const planner::Target& target, const Key& key, Patterns& patterns) {
    Pattern pattern;
    std::size_t count = 1;
    for (const Candidate& component : target.prefix()) {
        pattern.push_back(component.is_known() ? std::optional(hash_of(component.value)) : std::nullopt);
        if (component.kind == Candidate::Kind::UnknownElements) count *= assumed_list_size;
    }
    if (key.is_synthetic && pattern.size() > 1) {
        pattern[1] =
            pattern[0] && pattern[1] ? std::optional(synthetic_hash(key, *pattern[0], *pattern[1])) : std::nullopt;
        pattern.erase(pattern.begin());
    } else if (key.is_synthetic && !pattern.empty()) {
        for (Hash bucket = 0; bucket < key.buckets; ++bucket)
            patterns[{pattern[0] ? std::optional(synthetic_hash(key, *pattern[0], bucket)) : std::nullopt}] += count;
        if (key.buckets > 0) return;
        pattern.clear();
    }
    patterns[pattern] += count;
}

/// Classifies a route. For a synthetic key, `route` was planned over the source properties, so the kind is derived from
/// `patterns` instead.
RouteKind kind_of(const planner::Route& route, const Key& key, const Patterns& patterns) {
    if (!key.is_synthetic || patterns.empty()) return route.kind;
    const auto& [first, count] = *patterns.begin();
    if (first.empty()) return RouteKind::FanOut;
    const bool is_one_key = patterns.size() == 1 && count == 1 && first.size() == key.levels();
    return is_one_key ? RouteKind::SinglePartition : RouteKind::Targeted;
}

/// What reading one prefix of a pattern involves.
struct Visit {
    /// Physical partitions, each with the probability of a visit.
    std::vector<std::pair<std::size_t, double>> probabilities;
    double bytes = 0;
};

class Visits {
public:
    explicit Visits(const Placement& placement) : placement_(placement) {}

    const Visit& of(const Pattern& pattern) {
        const auto [entry, is_new] = known_.try_emplace(pattern);
        if (is_new) entry->second = estimate(pattern);
        return entry->second;
    }

private:
    Visit estimate(const Pattern& pattern) const {
        std::span<const Prefix> prefixes = placement_.prefixes(pattern.size());
        const Prefix* neighbour = prefixes.data();
        std::size_t level = 0;
        for (; level < pattern.size() && pattern[level] && !prefixes.empty(); ++level) {
            const auto hash = [&](const Prefix& prefix) { return placement_.hash_at(prefix, level); };
            const auto same = std::ranges::equal_range(prefixes, *pattern[level], {}, hash);
            neighbour = &*(same.begin() == prefixes.begin() ? same.begin() : same.begin() - 1);
            prefixes = same;
        }

        std::vector<double> probabilities(placement_.partition_count());
        Visit visit;
        double items = 0;
        for (const Prefix& prefix : prefixes) {
            if (!matches(prefix, pattern, level)) continue;
            const auto weight = static_cast<double>(prefix.items());
            items += weight;
            visit.bytes += weight * static_cast<double>(placement_.size_of(prefix));
            const auto [first, count] =
                pattern.empty() ? Placement::PartitionSpan{0, probabilities.size()} : placement_.partitions_of(prefix);
            if (prefix.grows_in_number && level < pattern.size()) {
                placement_.spread(prefix, weight * static_cast<double>(count), probabilities);
            } else {
                for (double& probability : std::span(probabilities).subspan(first, count)) probability += weight;
            }
        }
        // A value that is not in the sample is assigned to the partition of the value next to it in key order.
        if (items == 0) return {.probabilities = {{placement_.partitions_of(*neighbour).first, 1}}};
        visit.bytes /= items;
        for (std::size_t i = 0; i < probabilities.size(); ++i) {
            if (probabilities[i] > 0) visit.probabilities.emplace_back(i, std::min(probabilities[i] / items, 1.0));
        }
        return visit;
    }

    bool matches(const Prefix& prefix, const Pattern& pattern, std::size_t level) const {
        for (; level < pattern.size(); ++level) {
            if (pattern[level] && *pattern[level] != placement_.hash_at(prefix, level)) return false;
        }
        return true;
    }

    const Placement& placement_;
    std::map<Pattern, Visit> known_;
};

/// The results that a query is charged for, which are the same under every key.
struct Page {
    Page(const PlannedQuery& query, const Projection& projection) {
        const planner::Bindings& bindings = query.calls.front().bindings;
        const planner::Plan& plan = bindings.plan();
        for (const planner::TermPtr& most : {plan.top, plan.limit}) {
            if (const std::optional<json::Value> count = most ? bindings.value_of(*most) : std::nullopt)
                items = std::min(items, count->as_number());
        }
        for (const partition::KeyPath& path : query.fixed) {
            const Property* property = projection.sample.find(path);
            if (property == nullptr) continue;
            const double per_value =
                static_cast<double>(projection.sample.size()) / static_cast<double>(property->column.distinct.size());
            items = std::min(items, per_value < min_significant_items ? per_value : per_value * projection.scale);
        }
        const bool is_whole_items = plan.root.projection->kind == planner::TermKind::Item;
        const double rows = plan.root.grouping && plan.root.grouping->keys.empty() ? 1 : items;
        bytes = rows * (is_whole_items ? projection.mean_item_size() : assumed_row_size);
    }

    /// `partitions` is an average and may be fractional. That is valid because the charge is linear in it.
    double charge(double partitions) const {
        const double per_partition = query_charge(1, 0, 0);
        return query_charge(1, std::llround(items), std::llround(bytes)) +
               per_partition * std::max(partitions - 1, 0.0);
    }

    double items = items_per_page;
    double bytes = 0;
};

void add_weighted(const ReadCost& part, double weight, ReadCost& total) {
    for (std::size_t i = 0; i < part.route_shares.size(); ++i) total.route_shares[i] += weight * part.route_shares[i];
    total.partitions += weight * part.partitions;
    total.request_charge += weight * part.request_charge;
    total.reach += weight * part.reach;
}

class ReadEstimator {
public:
    ReadEstimator(const Projection& projection, const Key& key, const Placement& placement)
        : projection_(projection), key_(key), definition_(source_paths(key)), visits_(placement) {
        reads_.partition_shares.resize(placement.partition_count());
    }

    void add(const PlannedQuery& query) {
        std::map<std::pair<RouteKind, Patterns>, double> weights;
        for (const PlannedCall& call : query.calls) {
            json::Arena arena;
            const planner::Route route = planner::route(call.bindings, definition_, arena);
            Patterns patterns;
            for (const planner::Target& target : route.targets) add_patterns(target, key_, patterns);
            // Point reads of several ids under one key are one visit.
            if (route.kind == RouteKind::SinglePartition) patterns.begin()->second = 1;
            weights[{kind_of(route, key_, patterns), patterns}] += call.weight;
        }
        const Page page(query, projection_);
        ReadCost& cost = reads_.queries.emplace_back();
        for (const auto& [route, weight] : weights) {
            ReadCost part = read(route.second, page, weight * query.share);
            part.route_shares[static_cast<std::size_t>(route.first)] = 1;
            add_weighted(part, weight, cost);
        }
        add_weighted(cost, query.share, reads_.workload);
    }

    Reads finish() && {
        for (double& share : reads_.partition_shares) share /= charge_placed_ > 0 ? charge_placed_ : 1;
        return std::move(reads_);
    }

private:
    static std::vector<std::string> source_paths(const Key& key) {
        std::vector<std::string> paths;
        for (const partition::KeyPath& path : key.sources) paths.push_back(path.text);
        return paths;
    }

    /// Assumes that the prefixes fall on partitions independently of each other, which is exact if their values are
    /// known.
    ReadCost read(const Patterns& patterns, const Page& page, double share) {
        const auto total = static_cast<double>(projection_.bytes);
        const double typical_size = std::min(typical_fill * static_cast<double>(projection_.physical_limit()),
                                             total / static_cast<double>(projection_.initial_partitions));
        std::map<std::size_t, double> miss_probability;
        double unreached = 1;
        for (const auto& [pattern, count] : patterns) {
            const Visit& visit = visits_.of(pattern);
            for (const auto& [partition, probability] : visit.probabilities)
                miss_probability.try_emplace(partition, 1).first->second *= std::pow(1 - probability, count);
            unreached *= std::pow(std::max(1 - std::max(visit.bytes, typical_size) / total, 0.0), count);
        }
        ReadCost cost{.reach = 1 - unreached};
        for (const auto& entry : miss_probability) cost.partitions += 1 - entry.second;
        cost.request_charge = page.charge(cost.partitions);
        for (const auto& [partition, missing] : miss_probability)
            reads_.partition_shares[partition] += share * cost.request_charge * (1 - missing) / cost.partitions;
        if (cost.partitions > 0) charge_placed_ += share * cost.request_charge;
        return cost;
    }

    const Projection& projection_;
    const Key& key_;
    partition::KeyDefinition definition_;
    Visits visits_;
    Reads reads_;
    double charge_placed_ = 0;
};

}  // namespace

RouteKind ReadCost::usual_route() const {
    return static_cast<RouteKind>(std::ranges::max_element(route_shares) - route_shares.begin());
}

Reads measure_reads(const PlannedWorkload& workload, const Projection& projection, const Key& key,
                    const Placement& placement) {
    ReadEstimator estimator(projection, key, placement);
    for (const PlannedQuery& query : workload.queries) estimator.add(query);
    return std::move(estimator).finish();
}

}  // namespace orrery::advisor
