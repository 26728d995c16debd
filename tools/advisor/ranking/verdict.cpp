#include "tools/advisor/ranking/verdict.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/json/readable.h"
#include "core/partition/throughput.h"
#include "tools/advisor/ranking/breakage.h"
#include "tools/advisor/ranking/wording.h"
#include "tools/advisor/sample/heuristics.h"

namespace orrery::advisor {
namespace {

using enum Reason::Kind;

/// What each risk adds to a key's cost. For comparison, lookups that cost twice as much add 0.7.
namespace risk {
constexpr double over_half_full = 0.4;
constexpr double changeable = 0.5;
constexpr double needless_synthetic = 1;  ///< Applies if the first property alone is no bottleneck.
// Each of these is multiplied by a share.
constexpr double time_first = 1;
constexpr double lacking = 1;
constexpr double shortfall = 3;  ///< The share of the data or of the writes that an unsafe key cannot take.
}  // namespace risk

/// What each trait adds to a key's complexity. None depends on the size of the sample.
namespace complexity {
constexpr double level = 0.005;
constexpr double needless_level = 0.06;
constexpr double synthetic = 0.02;
constexpr double category = 0.08;
constexpr double unqueried_identifier = 0.015;
constexpr double unqueried_episode = 0.017;
constexpr double id = 0.02;
constexpr double unqueried_label = 0.04;
/// Each of a key's three possible levels adds this, times the share of the lookups that do not fix the level.
constexpr double unfixed_property = 0.1;
}  // namespace complexity

constexpr std::size_t max_category_values = 12;
constexpr double notable_fan_out = 0.2;
constexpr double notable_first_level_share = 0.15;
constexpr double notable_read_share = 0.5;

class Judge {
public:
    Judge(const Assessment& facts, const Evidence& evidence)
        : facts_(facts),
          key_(facts.key),
          evidence_(evidence),
          workload_(evidence.workload),
          projection_(evidence.projection) {}

    Verdict run() && {
        weigh_size();
        weigh_routes();
        weigh_writes();
        weigh_sources(weigh_levels());
        weigh_values();
        verdict_.is_unsafe = verdict_.blockers() > 0;
        const std::vector<Reason> breakage = describe_breakage(facts_, evidence_);
        verdict_.is_ruled_out = std::ranges::count(breakage, Blocker, &Reason::kind) > 0;
        verdict_.reasons.insert(verdict_.reasons.end(), breakage.begin(), breakage.end());
        std::ranges::stable_sort(verdict_.reasons, {}, &Reason::kind);
        return std::move(verdict_);
    }

private:
    template <typename... Arguments>
    void add_reason(Reason::Kind kind, std::string_view rule, fmt::format_string<Arguments...> format,
                    Arguments&&... arguments) {
        verdict_.reasons.push_back({kind, rule, fmt::format(format, std::forward<Arguments>(arguments)...)});
    }

    double share_of_sample(std::size_t items) const {
        return static_cast<double>(items) / static_cast<double>(projection_.sample.size());
    }

    bool has_id() const {
        return key_.sources.back() == projection_.sample.id().path && !(key_.buckets > 0 && key_.levels() == 1);
    }

    /// What it takes for `usage` to fill a logical partition, as a clause.
    std::string full_at(const PrefixUsage& usage) const {
        const auto limit = static_cast<double>(projection_.logical_limit());
        if (usage.period > 0) {
            return fmt::format("the container takes about {} writes a second",
                               roughly(limit / (usage.share_of_period * usage.period * projection_.mean_item_size())));
        }
        return "the container holds about " +
               size_text(static_cast<double>(projection_.bytes) * limit / static_cast<double>(usage.bytes));
    }

    void weigh_size() {
        const PrefixUsage& largest = facts_.largest_logical_partition();
        const auto limit = static_cast<double>(projection_.logical_limit());
        const auto bytes = static_cast<double>(largest.bytes);

        // The current key has the benefit of the doubt, since to leave it means a migration.
        const bool is_doubtful = key_ == evidence_.current_key && largest.assured_bytes() <= limit;
        if (bytes > limit && is_doubtful) {
            add_reason(Caution, "logical-limit",
                       "The logical partition {} may pass its limit of {}. The estimate is {}, give or take {}, so try "
                       "a larger sample.",
                       largest.prefix, size_text(limit), size_text(bytes), size_text(largest.standard_error));
            verdict_.cost += risk::over_half_full;
        } else if (bytes > limit) {
            add_reason(Blocker, "logical-limit",
                       "The logical partition {} would need {}, and the limit is {}. Writes to it fail once {}.",
                       largest.prefix, size_text(bytes), size_text(limit), full_at(largest));
            verdict_.cost += risk::shortfall * (1 - limit / bytes);
        } else if (2 * bytes > limit) {
            add_reason(Caution, "logical-limit", "The logical partition {} reaches {} of its {}, and is full when {}.",
                       largest.prefix, size_text(bytes), size_text(limit), full_at(largest));
            verdict_.cost += needs_dividing(largest, projection_) ? risk::over_half_full : 0;
        } else if (!projection_.expectations.writes_per_second &&
                   largest.share_of_period * static_cast<double>(projection_.bytes) > limit) {
            add_reason(Caution, "logical-limit",
                       "A logical partition such as {} takes writes only for its period, and reaches the limit of {} "
                       "if {} throughout. Give {} to check.",
                       largest.prefix, size_text(limit), full_at(largest), projection_.expectations.write_rate_input);
        } else if (has_id()) {
            add_reason(Merit, "logical-limit", "With /id in the key, no logical partition can reach the limit of {}.",
                       size_text(limit));
        } else {
            add_reason(Merit, "logical-limit",
                       "The largest logical partition holds about {}, well within the limit of {}.", size_text(bytes),
                       size_text(limit));
        }
    }

    void weigh_routes() {
        if (!workload_.has_lookups()) return;
        const ReadCost& cost = facts_.reads.workload;
        verdict_.cost += (std::log(std::max(cost.typical.partitions, 1.0)) + std::log(cost.typical.request_charge)) / 2;
        const double fan_out = cost.share_of(RouteKind::FanOut);
        const std::string visits = fmt::format("An average lookup visits {} of {}.", roughly(cost.partitions),
                                               counted(facts_.partition_sizes.size(), "physical partition"));
        if (fan_out == 0) {
            add_reason(Merit, "routing", "No query fans out. {}", visits);
        } else if (fan_out < notable_fan_out) {
            add_reason(Merit, "routing", "Only {} of the lookups fan out. {}", percent(fan_out), visits);
        } else {
            add_reason(
                Caution, "fan-out", "{} of the lookups fan out to every partition, because they do not fix {}. {}",
                percent(fan_out),
                key_.sources[0].text + (key_.is_synthetic && key_.buckets == 0 ? " and " + key_.sources[1].text : ""),
                visits);
        }
        if (cost.needing_query > 0) {
            add_reason(Caution, "point-read",
                       "{} of the lookups are point reads, patches or deletes that lack a part of this key, so each "
                       "needs a query to find its item.",
                       percent(cost.needing_query));
        }
        const double busiest = facts_.busiest_read_share();
        if (busiest >= notable_read_share && busiest * static_cast<double>(facts_.partition_sizes.size()) > 2) {
            add_reason(Caution, "hot-reads",
                       "One physical partition serves {} of the reads, which limits them to about {} RU/s.",
                       percent(busiest), roughly(ceiling_for(busiest)));
        }
    }

    void weigh_writes() {
        const Writes& writes = facts_.writes;
        const Level& first = facts_.levels.front();
        verdict_.cost += writes.follow_time ? risk::time_first * writes.first_level_share : 0;
        const std::string cause = writes.follow_time
                                      ? fmt::format("{} follows time, so its newest value takes {} of the writes",
                                                    first.path, percent(writes.first_level_share))
                                      : fmt::format("{} has {}, and the busiest takes {} of the writes", first.path,
                                                    counted(first.values, "value"), percent(writes.first_level_share));
        const std::string_view consequence =
            key_.levels() == 1 ? "A value lives on one physical partition"
                               : "A value stays on one physical partition until that fills and splits";
        const double ceiling = ceiling_for(writes.first_level_share);
        const std::string most_writes = roughly(ceiling / projection_.write_charge);
        if (is_bottleneck(facts_, projection_)) {
            add_reason(
                Blocker, "write-bottleneck",
                "The first level is a bottleneck: {}. {}, which caps writes at about {} a second ({} RU/s), and {} are "
                "expected.",
                cause, consequence, most_writes, roughly(ceiling),
                with_commas(*projection_.expectations.writes_per_second));
            verdict_.cost += risk::shortfall * (1 - ceiling / projection_.write_load());
        } else if (may_be_bottleneck(facts_, projection_)) {
            add_reason(
                Caution, "write-bottleneck",
                "{}. {}, so above about {} writes a second the first level is a bottleneck, and a synthetic key is the "
                "cure. Give {} to check.",
                cause, consequence, most_writes, projection_.expectations.write_rate_input);
        } else if (projection_.expectations.writes_per_second) {
            add_reason(Merit, "write-bottleneck",
                       "The writes are spread well enough: the busiest value of {} needs about {} of its {} RU/s.",
                       first.path, roughly(projection_.write_load() * writes.first_level_share),
                       with_commas(max_units_per_partition));
        }
    }

    /// A level is needed only if it keeps logical partitions small, or duplicates apart. Returns the number of levels
    /// that are not needed.
    std::size_t weigh_levels() {
        std::size_t needed = 1;
        for (; needed < key_.levels(); ++needed) {
            const PrefixUsage& above = facts_.levels[needed - 1].largest;
            if (!needs_dividing(above, projection_)) {
                if (!facts_.levels[needed - 1].has_collisions) break;
                add_reason(Merit, "level", "{} keeps apart items that have the same id or the same unique values.",
                           facts_.levels[needed].path);
                continue;
            }
            if (needs_dividing(facts_.largest_logical_partition(), projection_)) continue;
            add_reason(Merit, "level", "{} divides {}, which grows to {}. Without it, writes would fail once {}.",
                       facts_.levels[needed].path, above.prefix, size_text(static_cast<double>(above.bytes)),
                       full_at(above));
        }
        const std::size_t needless = key_.levels() - needed;
        if (needless > 0 && key_ != evidence_.current_key) {
            add_reason(Caution, "level",
                       "{} is not needed at this size, and it narrows the scope of transactions and unique keys.",
                       facts_.levels[needed].path);
        }
        if (has_id())
            add_reason(Caution, "id", "With /id in the key, a batch or stored procedure can change only one item.");
        verdict_.complexity += complexity::level * static_cast<double>(key_.levels()) +
                               complexity::needless_level * static_cast<double>(needless);
        return needless;
    }

    /// A property lowers the complexity if lookups fix it together with the properties before it.
    void weigh_sources(std::size_t needless_levels) {
        verdict_.complexity += complexity::unfixed_property * partition::max_levels;
        for (std::size_t i = 0; i < key_.sources.size(); ++i) {
            const bool is_joined = i == 0 && key_.is_synthetic && key_.buckets == 0;
            const double share = workload_.share_fixing(std::span(key_.sources).first(is_joined ? 2 : i + 1));
            const bool is_needed = i + needless_levels < key_.sources.size();
            verdict_.complexity += complexity_of_source(i, share, is_needed);
            if (i == 0 || key_.is_synthetic || !workload_.has_lookups() || !is_needed) continue;
            if (share > 0) {
                add_reason(Merit, "level-use", "{} of the lookups fix {} as well, which narrows their route.",
                           percent(share), key_.sources[i].text);
            } else if (key_.sources[i] != projection_.sample.id().path) {
                add_reason(Caution, "level-use", "No lookup fixes {} as well, so it narrows no route.",
                           key_.sources[i].text);
            }
        }
        if (!key_.is_synthetic) return;
        add_reason(Caution, "synthetic", "{}", key_.recipe());
        const Property& first = projection_.property(key_.sources[0]);
        const double share = first.kind == Property::Kind::Time ? 1 : share_of_sample(first.column.commonest);
        verdict_.complexity += complexity::synthetic;
        verdict_.cost += projection_.write_load() > ceiling_for(share) ? 0 : risk::needless_synthetic;
    }

    double complexity_of_source(std::size_t source, double share_fixing, bool is_needed) const {
        const Property& property = projection_.property(key_.sources[source]);
        if (is_category(property)) return complexity::category;
        // Every point read has the id, so that says nothing for it. At the third level /id counts for less, because it
        // divides best and needs nothing from the application.
        if (property.is_id()) return source < 2 ? complexity::id : complexity::id / 2;
        if (share_fixing == 0) return penalty_if_unqueried(property);
        return is_needed ? -complexity::unfixed_property * share_fixing : 0;
    }

    void weigh_values() {
        for (const partition::KeyPath& path : key_.sources) {
            const Property& property = projection_.property(path);
            if (sounds_changeable(path)) {
                add_reason(
                    Caution, "changeable",
                    "{} sounds like a value that changes. An item's key cannot: the item has to be deleted and created "
                    "again.",
                    path.text);
                verdict_.cost += risk::changeable;
            }
            if (property.lacking > 0) {
                add_reason(Caution, "lacking",
                           "{} ({}) {} no value for {}, and would be kept together under an undefined or null one.",
                           counted(property.lacking, "item"), percent(share_of_sample(property.lacking)),
                           property.lacking == 1 ? "has" : "have", path.text);
            }
            try {
                const json::Value longest = json::Value::string(property.longest);
                partition::KeyDefinition({path.text}).check_lengths({&longest, 1});
            } catch (const Error& error) {
                add_reason(Blocker, "value-length", "Some items would be refused: {}.", error.message());
            }
        }
        verdict_.cost += risk::lacking * share_of_sample(facts_.lacking);
    }

    const Assessment& facts_;
    const Key& key_;
    const Evidence& evidence_;
    const PlannedWorkload& workload_;
    const Projection& projection_;
    Verdict verdict_;
};

}  // namespace

std::string_view to_string(Reason::Kind kind) {
    return kind == Blocker ? "blocker" : kind == Caution ? "caution" : "merit";
}

std::size_t Verdict::blockers() const {
    return static_cast<std::size_t>(std::ranges::count(reasons, Blocker, &Reason::kind));
}

bool needs_dividing(const PrefixUsage& usage, const Projection& projection) {
    return usage.bytes > projection.logical_limit() ||
           2 * usage.assured_bytes() > static_cast<double>(projection.logical_limit());
}

bool is_category(const Property& property) {
    return property.kind != Property::Kind::Identifier && property.period == 0 &&
           property.column.distinct.size() <= max_category_values;
}

double penalty_if_unqueried(const Property& property) {
    if (is_category(property)) return complexity::category;
    if (property.kind != Property::Kind::Identifier) return complexity::unqueried_label;
    return sounds_short_lived(property.path) ? complexity::unqueried_episode : complexity::unqueried_identifier;
}

bool takes_writes_in_turn(const Assessment& facts, const Projection& projection) {
    return facts.writes.follow_time && facts.writes.first_level_share > 0.5 &&
           !projection.expectations.writes_per_second;
}

bool is_bottleneck(const Assessment& facts, const Projection& projection) {
    return projection.write_load() > ceiling_for(facts.writes.first_level_share);
}

bool may_be_bottleneck(const Assessment& facts, const Projection& projection) {
    return !projection.expectations.writes_per_second && facts.writes.first_level_share >= notable_first_level_share;
}

Verdict judge(const Assessment& facts, const Evidence& evidence) {
    return Judge(facts, evidence).run();
}

}  // namespace orrery::advisor
