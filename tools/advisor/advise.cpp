#include "tools/advisor/advise.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/json/checks.h"
#include "core/json/readable.h"
#include "tools/advisor/ranking/search.h"
#include "tools/advisor/ranking/wording.h"

namespace orrery::advisor {
namespace {

using partition::KeyPath;

constexpr std::size_t max_keys_shown = 6;
constexpr std::size_t runners_up = 1;
constexpr std::size_t enough_items = 1000;

void rank(std::vector<RankedKey>& candidates) {
    std::ranges::stable_sort(candidates, {}, [](const RankedKey& candidate) {
        // Between keys of equal cost, the one with fewer logical partitions wins, because it keeps more items together.
        return std::tuple(candidate.verdict.blockers(), std::round(candidate.verdict.cost * 1000),
                          candidate.facts.levels.back().prefixes);
    });
}

/// Shortens the ranking to the best keys and those that a reader would ask about: the current key, simpler forms of the
/// best, and keys with another first level.
void shorten(std::vector<RankedKey>& ranked) {
    const Key best = ranked.front().facts.key;
    std::vector<bool> is_kept(ranked.size());
    const auto keep = [&](std::size_t most, const auto& is_wanted) {
        for (std::size_t i = 0; i < ranked.size() && most > 0; ++i) {
            if (is_kept[i] || !is_wanted(ranked[i]) || std::ranges::count(is_kept, true) == max_keys_shown) continue;
            is_kept[i] = true;
            --most;
        }
    };
    const auto is_any = [](const RankedKey&) { return true; };
    const auto is_simpler = [&](const RankedKey& candidate) {
        const Key& key = candidate.facts.key;
        const bool is_start = std::ranges::mismatch(key.sources, best.sources).in1 == key.sources.end();
        const bool is_part = key.sources.size() == 1 && std::ranges::count(best.sources, key.sources[0]) > 0;
        return !key.is_synthetic && (is_start || (is_part && key.sources[0].text != "/id"));
    };
    const auto has_new_first_level = [&](const RankedKey& candidate) {
        for (std::size_t i = 0; i < ranked.size(); ++i) {
            if (is_kept[i] && ranked[i].facts.key.sources[0] == candidate.facts.key.sources[0]) return false;
        }
        return true;
    };
    keep(1 + runners_up, is_any);
    keep(1, [](const RankedKey& candidate) { return candidate.is_current; });
    keep(max_keys_shown, is_simpler);
    if (!best.is_synthetic)
        keep(1, [&](const RankedKey& candidate) {
            return candidate.facts.key.is_synthetic && candidate.facts.key.sources[0] == best.sources[0];
        });
    keep(max_keys_shown, has_new_first_level);

    std::vector<RankedKey> kept;
    for (std::size_t i = 0; i < ranked.size(); ++i) {
        if (is_kept[i]) kept.push_back(std::move(ranked[i]));
    }
    ranked = std::move(kept);
}

std::string recommend(const RankedKey& best) {
    const Key& key = best.facts.key;
    if (best.verdict.blockers() > 0) return fmt::format("No candidate is safe. The least bad is {}.", key.text());
    const std::string_view kind = key.is_synthetic ? "synthetic" : key.levels() > 1 ? "hierarchical" : "partition";
    return fmt::format("{} the {} key {}.", best.is_current ? "Keep" : "Use", kind, key.text());
}

std::vector<std::string> state_assumptions(const Projection& projection, const PlannedWorkload& workload,
                                           const Key& best) {
    const Expectations& expectations = projection.expectations;
    const Sample& sample = projection.sample;
    std::vector<std::string> lines;
    lines.push_back(fmt::format("The container grows from the sample's {} to {}.",
                                size_text(static_cast<double>(sample.bytes)),
                                size_text(static_cast<double>(projection.bytes))));
    if (projection.scale == 1)
        lines.back() =
            fmt::format("The container stays at the sample's {}.", size_text(static_cast<double>(sample.bytes)));
    if (projection.scale > 1 && expectations.more_of.empty()) {
        lines.push_back(fmt::format(
            "Growth means bigger values, not more of them: each {0} keeps its share of the data, as if today's tenants "
            "grew and no new ones came. This is the cautious case. If growth brings new ones of today's size, give "
            "--more-of {0}.",
            best.sources[0].text));
    }
    for (const KeyPath& path : expectations.more_of)
        lines.push_back(fmt::format(
            "Growth means more values of {}, not bigger ones: each stays as large as it is in the sample.", path.text));
    if (projection.scale > 1)
        lines.push_back(fmt::format("A key that fewer than {} sample items share stands for many small ones.",
                                    min_significant_items));

    if (expectations.writes_per_second) {
        lines.push_back(fmt::format("{} items are created a second, at about {} RU each, or {} RU/s.",
                                    with_commas(*expectations.writes_per_second), roughly(projection.write_charge),
                                    roughly(projection.write_load())));
    } else {
        lines.emplace_back("The write rate is not known (--write-rate), so it rules out no key.");
    }
    lines.push_back(sample.time_path ? fmt::format("Items are written in the order of {}.", sample.time_path->text)
                                     : "Writes fall on keys as the sample's items do, at all times (--time-property).");
    lines.push_back(fmt::format("The container starts with {}, and one splits when it passes {}.",
                                counted(projection.initial_partitions, "physical partition"),
                                size_text(static_cast<double>(projection.physical_limit()))));
    if (!workload.queries.empty()) {
        lines.emplace_back(
            "Values in queries are taken as they are. A parameter without one takes that of a random item.");
        lines.emplace_back(
            "Request units are estimates, for the partitions that a query visits and a first page of up to 100 items.");
    }
    if (sample.items_without_id > 0)
        lines.push_back(
            fmt::format("{} without an id would each be given one.", counted(sample.items_without_id, "item")));
    return lines;
}

std::vector<std::string> find_warnings(const Projection& projection, const PlannedWorkload& workload,
                                       const std::vector<RankedKey>& candidates) {
    const Sample& sample = projection.sample;
    std::vector<std::string> warnings;
    const double bytes_per_item = projection.mean_item_size() * projection.scale;
    const auto limit = static_cast<double>(projection.logical_limit());
    if (projection.scale > 1 && !projection.expectations.expected_size) {
        warnings.push_back(
            fmt::format("No --expected-size was given, so {} is assumed. A container that stays under {} fits any key, "
                        "and its queries cost much the same under all.",
                        size_text(static_cast<double>(projection.bytes)), size_text(limit)));
    }
    if (projection.scale > 1 && (sample.size() < enough_items || min_significant_items * bytes_per_item > limit / 2)) {
        warnings.push_back(fmt::format(
            "The sample is too small to tell sizes and skew with confidence: it has {}, and each stands for {}.",
            counted(sample.size(), "item"), size_text(bytes_per_item)));
    }
    for (const RankedKey& candidate : candidates) {
        // The count of a key's items in a random sample varies by about its square root.
        const PrefixUsage& largest = candidate.facts.largest_logical_partition();
        const auto bytes = static_cast<double>(largest.bytes);
        if (projection.scale > 1 && std::abs(bytes - limit) < 2 * bytes / std::sqrt(largest.sample_items) &&
            largest.sample_items >= min_significant_items) {
            warnings.push_back(
                fmt::format("The sample is too small to tell whether {} stays within {}: only {} are in its largest "
                            "logical partition.",
                            candidate.facts.key.text(), size_text(limit), counted(largest.sample_items, "item")));
        }
    }
    if (workload.queries.empty())
        warnings.emplace_back(
            "There are no queries (--queries), so keys are ranked by the data alone. What queries fix matters more.");
    for (const KeyPath& path : workload.most_fixed) {
        if (sample.find(path)->lacking == sample.size())
            warnings.push_back(fmt::format("Queries filter on {}, but no sample item has a value there.", path.text));
    }
    if (!workload.left_out.empty()) {
        warnings.push_back(fmt::format("The log has {}, left out of the workload. The first is at {}.",
                                       counted(workload.left_out.size(), "invalid query", "invalid queries"),
                                       workload.left_out.front().text()));
    }
    return warnings;
}

Sample take_sample(const AdviceRequest& request, const PlannedWorkload& workload, const ItemSource& items) {
    std::vector<KeyPath> wanted;
    for (const Key& key : request.candidates) wanted.insert(wanted.end(), key.sources.begin(), key.sources.end());
    for (const std::string& path : request.expectations.container.partition_key) wanted.push_back(KeyPath::parse(path));
    wanted.insert(wanted.end(), request.expectations.more_of.begin(), request.expectations.more_of.end());
    wanted.insert(wanted.end(), workload.most_fixed.begin(), workload.most_fixed.end());
    Sampler sampler(wanted, request.expectations.container.unique_keys, request.time_path);
    items([&](json::Value item) { sampler.add(item); });
    return std::move(sampler).finish();
}

std::vector<RankedKey> rank_candidates(const AdviceRequest& request, const PlannedWorkload& workload,
                                       const Projection& projection) {
    std::vector<Assessment> assessed;
    const auto add = [&](const Key& key) {
        if (std::ranges::count(assessed, key, &Assessment::key) == 0)
            assessed.push_back(assess(key, workload, projection));
    };
    Key current;
    for (const std::string& path : request.expectations.container.partition_key)
        current.sources.push_back(KeyPath::parse(path));
    for (const Key& key : request.candidates) add(key);
    if (request.candidates.empty()) {
        assessed = search_keys(workload, projection);
        const auto has_values = [&](const KeyPath& path) {
            return projection.sample.find(path)->lacking < projection.sample.size();
        };
        if (!current.sources.empty() && std::ranges::all_of(current.sources, has_values)) add(current);
    }

    std::vector<RankedKey> candidates;
    for (Assessment& facts : assessed) {
        Verdict verdict = judge(facts, workload, projection);
        const bool is_current = facts.key == current;
        candidates.push_back({std::move(facts), std::move(verdict), is_current});
    }
    rank(candidates);
    return candidates;
}

}  // namespace

Advice advise(AdviceRequest request, const ItemSource& items) {
    const PlannedWorkload workload(std::move(request.workload));
    if (workload.queries.empty() && !workload.left_out.empty())
        refuse("{}: the query is invalid, as is every other in the log", workload.left_out.front().text());
    const Sample sample = take_sample(request, workload, items);
    const Projection projection(sample, request.expectations);

    Advice advice{.candidates = rank_candidates(request, workload, projection),
                  .container = request.expectations.container,
                  .sample_items = sample.size(),
                  .sample_bytes = sample.bytes,
                  .expected_bytes = projection.bytes,
                  .write_charge = projection.write_charge};
    advice.keys_assessed = advice.candidates.size();
    if (request.candidates.empty()) shorten(advice.candidates);
    advice.recommendation = recommend(advice.best());
    advice.assumptions = state_assumptions(projection, workload, advice.best().facts.key);
    advice.warnings = find_warnings(projection, workload, advice.candidates);
    advice.container.partition_key = advice.best().facts.key.paths();
    for (const PlannedQuery& query : workload.queries) {
        const Query& source = query.source;
        advice.queries.push_back(
            {source.name, source.place_of(source.text_offset()), std::string(source.text()), query.share});
    }
    return advice;
}

}  // namespace orrery::advisor
