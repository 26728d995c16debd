#include "tools/advisor/ranking/conclusion.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/json/readable.h"
#include "tools/advisor/ranking/wording.h"

namespace orrery::advisor {
namespace {

using partition::KeyPath;

constexpr std::size_t enough_items = 1000;
constexpr std::size_t enough_observations = 100;

/// A key of several levels is in brackets, so that its commas are not taken for those of the sentence.
std::string name_of(const Key& key) {
    return key.levels() > 1 ? "(" + key.text() + ")" : key.text();
}

/// "visits 1.2 partitions for about 4 RU"
std::string effort_of(const RankedKey& key) {
    const Effort& effort = key.facts.reads.workload;
    const std::string partitions = roughly(effort.partitions);
    return fmt::format("visits {} partition{} for about {} RU", partitions, partitions == "1" ? "" : "s",
                       roughly(effort.request_charge));
}

/// Names the best key that only the application stands in the way of, if it would cost less than `cost`.
std::string what_is_ruled_out(std::span<const RankedKey> ranked, double cost, std::string_view merit) {
    const auto other = std::ranges::find_if(ranked.subspan(1), [&](const RankedKey& key) {
        return key.verdict.is_ruled_out && !key.verdict.is_unsafe && key.verdict.cost < cost;
    });
    if (other == ranked.end()) return "";
    return fmt::format(" The key {} would {}, but it is ruled out. {}", name_of(other->facts.key), merit,
                       other->verdict.reasons.front().text);
}

std::string why_keep(std::span<const RankedKey> ranked, const Evidence& evidence) {
    const RankedKey& current = ranked.front();
    const auto other =
        std::ranges::find_if(ranked.subspan(1), [](const RankedKey& key) { return key.verdict.blockers() == 0; });
    std::string text = "No other key gains enough to be worth a migration.";
    if (other != ranked.end() && evidence.workload.has_lookups()) {
        text += fmt::format(" An average lookup {}. Under the best of the others, {}, it {}.", effort_of(current),
                            name_of(other->facts.key), effort_of(*other));
    }
    return text;
}

std::string why_change(const RankedKey& current, const RankedKey& best, const Evidence& evidence) {
    std::string text = fmt::format("It is worth a migration from the current key, {}.", name_of(current.facts.key));
    if (current.verdict.blockers() > 0)
        return fmt::format("{} That key is not safe. {}", text, current.verdict.reasons.front().text);
    if (takes_writes_in_turn(current.facts, evidence.projection)) {
        text +=
            fmt::format(" The busiest value of the first level takes {} of the writes, in place of {}.",
                        percent(best.facts.writes.first_level_share), percent(current.facts.writes.first_level_share));
    }
    if (!evidence.workload.has_lookups()) return text;
    return text + fmt::format(" An average lookup {}, where under the current key it {}.", effort_of(best),
                              effort_of(current));
}

std::string describe_tie(std::span<const RankedKey> ranked) {
    std::vector<std::string> names;
    bool has_equal = false;
    for (const RankedKey& key : ranked) {
        if (!key.is_tied) continue;
        names.push_back(name_of(key.facts.key));
        has_equal = has_equal || std::abs(key.verdict.complexity - ranked.front().verdict.complexity) < 1e-6;
    }
    if (names.empty()) return "";
    return fmt::format(" The evidence cannot tell {} from {}, so it is a tie{}.", name_of(ranked.front().facts.key),
                       fmt::join(names, " or "),
                       ranked.front().is_current ? ""
                       : has_equal               ? ". Choose by what you know of the application"
                                   : ". The first leads for being simpler, or closer to what lookups fix");
}

/// Whether the best key would part items that the current key keeps in one logical partition.
bool may_split_transactions(const Key& best, const Key& current) {
    return std::ranges::any_of(best.sources,
                               [&](const KeyPath& path) { return std::ranges::count(current.sources, path) == 0; });
}

void warn_of_workload(Outcome outcome, const Key& best, const Evidence& evidence, std::vector<std::string>& warnings) {
    const PlannedWorkload& workload = evidence.workload;
    const Sample& sample = evidence.projection.sample;
    if (!workload.has_lookups()) {
        warnings.push_back(fmt::format(
            "There are no queries ({}), so keys are ranked by the data alone. What queries fix matters more.",
            evidence.projection.expectations.queries_input));
    }
    if (outcome == Outcome::Change && workload.has_service_log) {
        warnings.emplace_back(
            "The service's log has no point reads, and no keys that requests gave as options, so it can make the "
            "current key look worse than it is. Add those to the workload before you migrate.");
    }
    if (workload.may_repeat_runs) {
        warnings.emplace_back(
            "The service's log has records without a CorrelatedActivityId, so a query may count once for each "
            "partition that it visited.");
    }
    const auto is_transaction = [](const PlannedOperation& each) { return each.source.is_transaction(); };
    if (outcome == Outcome::Change && std::ranges::none_of(workload.operations, is_transaction) &&
        may_split_transactions(best, evidence.current_key)) {
        warnings.emplace_back(
            "The workload has no batch or stored procedure. If the application has one, add it before you migrate, "
            "since the new key may split it.");
    }
    if (const auto scan = std::ranges::find_if(workload.queries, &PlannedQuery::scans);
        scan != workload.queries.end()) {
        warnings.push_back(fmt::format(
            "{} a filter that the index does not serve, the first at {}. The charges include the scans, but the "
            "ranking does not, since no key is the cure for them.",
            counted(std::ranges::count_if(workload.queries, &PlannedQuery::scans), "query has", "queries have"),
            scan->source.place_of(scan->source.text_offset()).text()));
    }
    for (const KeyPath& path : workload.most_fixed) {
        if (sample.find(path)->lacking == sample.size())
            warnings.push_back(fmt::format("Queries filter on {}, but no sample item has a value there.", path.text));
    }
    for (const KeyPath& path : workload.shared) {
        if (sample.find(path)->lacking == sample.size())
            warnings.push_back(fmt::format("Transactions share {}, but no sample item has a value there.", path.text));
    }
    if (!workload.left_out.empty()) {
        warnings.push_back(fmt::format("The log has {}, left out of the workload. The first is at {}.",
                                       counted(workload.left_out.size(), "invalid query", "invalid queries"),
                                       workload.left_out.front().text()));
    }
}

}  // namespace

std::string recommend(Outcome outcome, const RankedKey& best) {
    const Key& key = best.facts.key;
    if (outcome == Outcome::NoneSafe) return fmt::format("No candidate is safe. The least bad is {}.", key.text());
    if (outcome == Outcome::Keep) return fmt::format("Keep your key: {}.", key.text());
    const std::string_view kind = key.is_synthetic ? "synthetic" : key.levels() > 1 ? "hierarchical" : "partition";
    return fmt::format("Use the {} key {}.", kind, key.text());
}

std::string explain_outcome(Outcome outcome, std::span<const RankedKey> ranked, const Evidence& evidence) {
    const RankedKey& best = ranked.front();
    if (outcome == Outcome::NoneSafe)
        return best.verdict.reasons.front().text + what_is_ruled_out(ranked, HUGE_VAL, "be safe");
    std::string text;
    if (outcome == Outcome::Keep) text = why_keep(ranked, evidence);
    if (outcome == Outcome::Change)
        text = why_change(*std::ranges::find_if(ranked, &RankedKey::is_current), best, evidence);
    if (outcome == Outcome::Choose) {
        text = fmt::format("It is safe at the expected size{}.",
                           evidence.workload.has_lookups() ? ", and an average lookup " + effort_of(best) : "");
    }
    return text + describe_tie(ranked) +
           what_is_ruled_out(ranked, best.verdict.cost + std::log1p(-least_gain), "cost less");
}

std::vector<std::string> state_assumptions(const Evidence& evidence, const Key& best) {
    const Projection& projection = evidence.projection;
    const Expectations& expectations = projection.expectations;
    const Sample& sample = projection.sample;
    std::vector<std::string> lines;
    lines.push_back(fmt::format("The container grows from the sample's {} to {}.",
                                size_text(static_cast<double>(sample.bytes)),
                                size_text(static_cast<double>(projection.bytes))));
    if (projection.scale == 1)
        lines.back() =
            fmt::format("The container stays at the sample's {}.", size_text(static_cast<double>(sample.bytes)));
    if (projection.scale > 1 && expectations.more_of.empty() && best.sources[0] != sample.episode_path &&
        projection.property(best.sources[0]).period == 0) {
        lines.push_back(fmt::format(
            "Growth means bigger values, not more of them: each {0} keeps its share of the data, as if today's tenants "
            "grew and no new ones came. This is the cautious case. If growth brings new ones of today's size, give "
            "--more-of {0}.",
            best.sources[0].text));
    }
    for (const KeyPath& path : expectations.more_of)
        lines.push_back(fmt::format(
            "Growth means more values of {}, not bigger ones: each stays as large as it is in the sample.", path.text));
    for (const KeyPath& path : best.sources) {
        if (projection.scale == 1 || projection.property(path).period == 0) continue;
        lines.push_back(fmt::format(
            "{} follows time, so growth brings more values of it. Each holds {}.", path.text,
            expectations.writes_per_second ? "what is written in its period" : "what it does in the sample"));
    }
    if (projection.scale > 1 && sample.episode_path) {
        lines.push_back(
            fmt::format("Each value of {} is taken to be short-lived, so growth brings more of them and not "
                        "bigger ones. The items of one count as a single item of evidence.",
                        sample.episode_path->text));
    }
    if (projection.scale > 1)
        lines.push_back(fmt::format("A key that fewer than {} sample items share stands for many small ones.",
                                    min_significant_items));

    if (expectations.writes_per_second) {
        lines.push_back(fmt::format("{} items are created a second, at about {} RU each, or {} RU/s.",
                                    with_commas(*expectations.writes_per_second), roughly(projection.write_charge),
                                    roughly(projection.write_load())));
    } else {
        lines.push_back(
            fmt::format("The write rate is not known ({}), so it rules out no key.", expectations.write_rate_input));
    }
    lines.push_back(sample.time_path ? fmt::format("Items are written in the order of {}.", sample.time_path->text)
                                     : "Writes fall on keys as the sample's items do, at all times (--time-property).");
    lines.push_back(fmt::format("The container starts with {}, and one splits when it passes {}.",
                                counted(projection.initial_partitions, "physical partition"),
                                size_text(static_cast<double>(projection.physical_limit()))));
    if (evidence.workload.has_lookups()) {
        lines.emplace_back(
            "A lookup is a query, a point read, a patch or a delete. Other requests cost the same under any key that "
            "allows them.");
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

std::vector<std::string> find_warnings(Outcome outcome, std::span<const RankedKey> ranked, const Evidence& evidence) {
    const Projection& projection = evidence.projection;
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
    if (projection.scale > 1 && sample.size() >= enough_items && sample.observations < enough_observations) {
        warnings.push_back(
            fmt::format("The sample is too small to tell sizes and skew with confidence: it has only {} values of {}.",
                        sample.observations, sample.episode_path.value_or(KeyPath()).text));
    }
    for (const RankedKey& candidate : ranked) {
        const PrefixUsage& largest = candidate.facts.largest_logical_partition();
        if (std::abs(static_cast<double>(largest.bytes) - limit) < 2 * largest.standard_error &&
            !candidate.verdict.is_ruled_out) {
            warnings.push_back(
                fmt::format("The sample is too small to tell whether {} stays within {}: only {} are in its largest "
                            "logical partition.",
                            candidate.facts.key.text(), size_text(limit), counted(largest.sample_items, "item")));
        }
    }
    for (const RankedKey& candidate : ranked) {
        const std::vector<Obstacle>& obstacles = candidate.facts.obstacles;
        if (obstacles.empty() || !std::ranges::all_of(obstacles, &Obstacle::is_doubtful) || candidate.verdict.is_unsafe)
            continue;
        warnings.push_back(
            fmt::format("The key {} is ruled out only because the sample is too thin to show that items which belong "
                        "together have the same {}. Take related items into the sample, or list that path among "
                        "those that a transaction shares.",
                        name_of(candidate.facts.key), obstacles.front().path.text));
    }
    if (evidence.current_key.sources.empty() && 10 * sample.id().column.distinct.size() < 9 * sample.size()) {
        warnings.emplace_back(
            "Many items repeat an id, and a sample cannot show that a key will always keep them apart. Give the paths "
            "within which ids are unique as --partition-key.");
    }
    warn_of_workload(outcome, ranked.front().facts.key, evidence, warnings);
    return warnings;
}

}  // namespace orrery::advisor
