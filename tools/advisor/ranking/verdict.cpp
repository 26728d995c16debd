#include "tools/advisor/ranking/verdict.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/json/readable.h"
#include "core/partition/throughput.h"
#include "core/partition/unique_key.h"
#include "tools/advisor/ranking/wording.h"
#include "tools/advisor/sample/heuristics.h"

namespace orrery::advisor {
namespace {

using enum Reason::Kind;

/// What each drawback adds to a key's cost. For comparison, a workload that always fans out adds 1.
namespace penalty {
constexpr double level = 0.005;
constexpr double needless_level = 0.06;
constexpr double synthetic = 0.02;
constexpr double needless_synthetic = 0.3;  ///< Applies if the first property alone is no bottleneck.
constexpr double unqueried_identifier = 0.015;
constexpr double id = 0.02;
constexpr double unqueried_label = 0.04;
constexpr double changeable = 0.15;
constexpr double time_first = 0.3;
constexpr double over_half_full = 0.1;
constexpr double useless_unique_keys = 0.3;
// Each of these is multiplied by a share.
/// Each of a key's three possible levels adds this, times the share of the workload that does not fix the level.
constexpr double unfixed_property = 0.1;
constexpr double first_level_skew = 0.05;
constexpr double lacking = 1;
constexpr double collisions = 1;
}  // namespace penalty

constexpr double notable_fan_out = 0.2;
constexpr double notable_first_level_share = 0.15;
constexpr double notable_read_share = 0.5;

std::string listed(const std::vector<std::string>& paths) {
    return fmt::to_string(fmt::join(paths, ", "));
}

class Judge {
public:
    Judge(const Assessment& facts, const PlannedWorkload& workload, const Projection& projection)
        : facts_(facts), key_(facts.key), workload_(workload), projection_(projection) {}

    Verdict run() && {
        weigh_size();
        weigh_routes();
        weigh_writes();
        weigh_sources(weigh_levels());
        weigh_values();
        weigh_uniqueness();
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

    /// The size of the container at which `usage` would fill a logical partition.
    std::string full_at(const PrefixUsage& usage) const {
        const double fill = static_cast<double>(usage.bytes) / static_cast<double>(projection_.logical_limit());
        return size_text(static_cast<double>(projection_.bytes) / fill);
    }

    void weigh_size() {
        const PrefixUsage& largest = facts_.largest_logical_partition();
        const auto limit = static_cast<double>(projection_.logical_limit());
        const auto bytes = static_cast<double>(largest.bytes);

        if (bytes > limit) {
            add_reason(
                Blocker, "logical-limit",
                "The logical partition {} would need {}, and the limit is {}. Writes to it fail once the container "
                "holds about {}.",
                largest.prefix, size_text(bytes), size_text(limit), full_at(largest));
            verdict_.cost += 1 - limit / bytes;
        } else if (is_over_half_full(largest, projection_)) {
            add_reason(Caution, "logical-limit",
                       "The logical partition {} reaches {} of its {}, and is full when the container holds about {}.",
                       largest.prefix, size_text(bytes), size_text(limit), full_at(largest));
            verdict_.cost += penalty::over_half_full;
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
        if (workload_.queries.empty()) return;
        const ReadCost& cost = facts_.reads.workload;
        verdict_.cost += cost.reach;
        const double fan_out = cost.share_of(RouteKind::FanOut);
        const std::string visits = fmt::format("An average query visits {} of {}.", roughly(cost.partitions),
                                               counted(facts_.partition_sizes.size(), "physical partition"));
        if (fan_out == 0) {
            add_reason(Merit, "routing", "No query fans out. {}", visits);
        } else if (fan_out < notable_fan_out) {
            add_reason(Merit, "routing", "Only {} of the workload fans out. {}", percent(fan_out), visits);
        } else {
            add_reason(
                Caution, "fan-out", "{} of the workload fans out to every partition, because it does not fix {}. {}",
                percent(fan_out),
                key_.sources[0].text + (key_.is_synthetic && key_.buckets == 0 ? " and " + key_.sources[1].text : ""),
                visits);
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
        verdict_.cost += penalty::first_level_skew * writes.first_level_share +
                         (writes.follow_time ? penalty::time_first * writes.first_level_share : 0);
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
            verdict_.cost += 1 - ceiling / projection_.write_load();
        } else if (may_be_bottleneck(facts_, projection_)) {
            add_reason(
                Caution, "write-bottleneck",
                "{}. {}, so above about {} writes a second the first level is a bottleneck, and a synthetic key is the "
                "cure. Give --write-rate to check.",
                cause, consequence, most_writes);
        } else if (projection_.expectations.writes_per_second) {
            add_reason(Merit, "write-bottleneck",
                       "The writes are spread well enough: the busiest value of {} needs about {} of its {} RU/s.",
                       first.path, roughly(projection_.write_load() * writes.first_level_share),
                       with_commas(max_units_per_partition));
        }
    }

    /// A level is needed only if it keeps logical partitions small. Returns the number of levels that are not needed.
    std::size_t weigh_levels() {
        std::size_t needed = 1;
        for (; needed < key_.levels() && is_over_half_full(facts_.levels[needed - 1].largest, projection_); ++needed) {
            const PrefixUsage& above = facts_.levels[needed - 1].largest;
            if (is_over_half_full(facts_.largest_logical_partition(), projection_)) continue;
            add_reason(
                Merit, "level",
                "{} divides {}, which grows to {}. Without it, writes would fail once the container holds about {}.",
                facts_.levels[needed].path, above.prefix, size_text(static_cast<double>(above.bytes)), full_at(above));
        }
        const std::size_t needless = key_.levels() - needed;
        if (needless > 0) {
            add_reason(Caution, "level",
                       "{} is not needed at this size, and it narrows the scope of transactions and unique keys.",
                       facts_.levels[needed].path);
        }
        if (has_id())
            add_reason(Caution, "id", "With /id in the key, a batch or stored procedure can change only one item.");
        verdict_.cost += penalty::level * static_cast<double>(key_.levels()) +
                         penalty::needless_level * static_cast<double>(needless);
        return needless;
    }

    /// A property lowers the cost if queries fix it together with the properties before it.
    void weigh_sources(std::size_t needless_levels) {
        verdict_.cost += penalty::unfixed_property * partition::max_levels;
        for (std::size_t i = 0; i < key_.sources.size(); ++i) {
            const bool is_joined = i == 0 && key_.is_synthetic && key_.buckets == 0;
            const double share = workload_.share_fixing(std::span(key_.sources).first(is_joined ? 2 : i + 1));
            const bool is_needed = i + needless_levels < key_.sources.size();
            verdict_.cost += share == 0 ? penalty_if_unqueried(i) : is_needed ? -penalty::unfixed_property * share : 0;
            if (i == 0 || key_.is_synthetic || workload_.queries.empty() || !is_needed) continue;
            if (share > 0) {
                add_reason(Merit, "level-use", "{} of the workload fixes {} as well, which narrows its route.",
                           percent(share), key_.sources[i].text);
            } else if (key_.sources[i] != projection_.sample.id().path) {
                add_reason(Caution, "level-use", "No query fixes {} as well, so it narrows no route.",
                           key_.sources[i].text);
            }
        }
        if (!key_.is_synthetic) return;
        add_reason(Caution, "synthetic", "{}", key_.recipe());
        const Property& first = projection_.property(key_.sources[0]);
        const double share = first.kind == Property::Kind::Time ? 1 : share_of_sample(first.column.commonest);
        verdict_.cost +=
            projection_.write_load() > ceiling_for(share) ? penalty::synthetic : penalty::needless_synthetic;
    }

    /// At the third level /id has a lower penalty, because it divides best and needs nothing from the application.
    double penalty_if_unqueried(std::size_t source) const {
        const Property& property = projection_.property(key_.sources[source]);
        if (property.is_id()) return source < 2 ? penalty::id : penalty::id / 2;
        return property.kind == Property::Kind::Identifier ? penalty::unqueried_identifier : penalty::unqueried_label;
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
                verdict_.cost += penalty::changeable;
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
        verdict_.cost += penalty::lacking * share_of_sample(facts_.lacking);
    }

    void weigh_uniqueness() {
        if (const Uniqueness& ids = facts_.ids; ids.refused > 0) {
            add_reason(Caution, "id-collision",
                       "{} would be refused for an id that is taken in the same logical partition, such as {}.",
                       counted(ids.refused, "item"), ids.examples.front().first);
            verdict_.cost += penalty::collisions * share_of_sample(ids.refused);
        }
        if (facts_.unique_keys.empty()) return;
        if (const auto why = why_unique_keys_are_useless(partition::KeyDefinition(key_.paths())); !why.empty()) {
            add_reason(Caution, "unique-key", "The unique keys are lost: {}.", why);
            verdict_.cost += penalty::useless_unique_keys;
            return;
        }
        for (const Uniqueness& unique : facts_.unique_keys) {
            std::string text = fmt::format("The unique key {} holds only among items with the same {}.",
                                           listed(unique.paths), listed(key_.paths()));
            if (unique.admitted > 0)
                text += fmt::format(" It lets in {} that other logical partitions hold.",
                                    counted(unique.admitted, "repeat"));
            if (unique.refused > 0) {
                text +=
                    fmt::format(" {} would be refused: {} collides with {}, for one.", counted(unique.refused, "item"),
                                unique.examples.front().first, unique.examples.front().second);
            } else {
                text += " No item of the sample collides.";
            }
            add_reason(unique.refused + unique.admitted > 0 ? Caution : Merit, "unique-key", "{}", text);
        }
    }

    const Assessment& facts_;
    const Key& key_;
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

bool is_over_half_full(const PrefixUsage& usage, const Projection& projection) {
    return usage.bytes > projection.logical_limit() / 2;
}

bool is_bottleneck(const Assessment& facts, const Projection& projection) {
    return projection.write_load() > ceiling_for(facts.writes.first_level_share);
}

bool may_be_bottleneck(const Assessment& facts, const Projection& projection) {
    return !projection.expectations.writes_per_second && facts.writes.first_level_share >= notable_first_level_share;
}

Verdict judge(const Assessment& facts, const PlannedWorkload& workload, const Projection& projection) {
    return Judge(facts, workload, projection).run();
}

}  // namespace orrery::advisor
