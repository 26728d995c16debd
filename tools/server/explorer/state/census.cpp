#include "tools/server/explorer/state/census.h"

#include <algorithm>
#include <atomic>

#include "core/support/worker_pool.h"

namespace orrery::explorer {
namespace {

constexpr std::size_t deeper_level_limit = 10;
constexpr std::size_t max_containers_kept = 4;
/// Neighbouring partitions are read by one scan, because on a cluster each scan costs round trips.
constexpr std::size_t scans_per_core = 4;

/// The effective key of the first `depth` values of a key.
std::string_view prefix_of(const partition::KeyDefinition& key, std::string_view effective_key, std::size_t depth) {
    return depth == key.levels() ? effective_key : effective_key.substr(0, depth * partition::level_size);
}

/// Fills in the tallies of neighbouring partitions.
void count_run(const rest::Target& target, std::span<const partition::PhysicalPartition> run,
               std::span<std::shared_ptr<const Tally>> tallies) {
    const std::size_t levels = target.key().levels();
    std::vector<Tally> counted(run.size(), Tally(levels));
    std::vector<Group> prefixes(levels);
    std::size_t at = 0;
    for_each_group(target, {run.front().range.begin, run.back().range.end}, levels, [&](const Group& logical) {
        while (logical.effective_key >= run[at].range.end) ++at;
        Tally& tally = counted[at];
        tally.items += logical.items;
        tally.bytes += logical.bytes;
        tally.levels.back().add(logical);
        for (std::size_t depth = 1; depth < levels; ++depth) {
            Group& prefix = prefixes[depth];
            if (const auto hash = prefix_of(target.key(), logical.effective_key, depth); hash != prefix.effective_key) {
                prefix.effective_key = hash;
                prefix.key.assign(logical.key.begin(), logical.key.begin() + static_cast<std::ptrdiff_t>(depth));
            }
            prefix.items = logical.items;
            prefix.bytes = logical.bytes;
            tally.levels[depth - 1].add(prefix);
        }
    });
    for (std::size_t i = 0; i < run.size(); ++i) tallies[i] = std::make_shared<const Tally>(std::move(counted[i]));
}

/// Fills in the tallies that are null.
void count_missing(const rest::Target& target, Census::Tallies& tallies) {
    const std::size_t longest = 1 + tallies.size() / (scans_per_core * support::core_count());
    std::vector<std::pair<std::size_t, std::size_t>> runs;
    for (std::size_t i = 0; i < tallies.size(); ++i) {
        if (tallies[i]) continue;
        if (runs.empty() || runs.back().first + runs.back().second < i || runs.back().second == longest)
            runs.emplace_back(i, 0);
        ++runs.back().second;
    }
    if (runs.empty()) return;
    std::atomic<std::size_t> next = 0;
    support::work_together(std::min(runs.size(), support::core_count()), [&](std::size_t) {
        for (std::size_t run = next++; run < runs.size(); run = next++) {
            const auto [first, size] = runs[run];
            count_run(target, target.metadata.partitions.partitions().subspan(first, size),
                      std::span(tallies).subspan(first, size));
        }
    });
}

}  // namespace

Tally::Tally(std::size_t level_count) : levels(level_count, Ranking(deeper_level_limit)) {
    levels.front() = Ranking(first_level_limit);
}

void Tally::add(const Tally& next) {
    items += next.items;
    bytes += next.bytes;
    for (std::size_t level = 0; level < levels.size(); ++level) levels[level].add(next.levels[level]);
}

void for_each_group(const rest::Target& target, const partition::Range& range, std::size_t depth,
                    const std::function<void(const Group&)>& take) {
    Group group{.key = PartitionKey(depth)};
    engine::scan_items(target.container(), range, [&](const engine::ScannedItem& item) {
        if (const auto hash = prefix_of(target.key(), item.effective_key, depth); hash != group.effective_key) {
            if (group.items > 0) take(group);
            group.effective_key = hash;
            group.items = group.bytes = 0;
            const partition::KeyComponents values = target.key().key_of(item.body);
            for (std::size_t level = 0; level < depth; ++level)
                group.key[level] = values[level].is_defined() ? json::own(values[level]) : Json::object();
        }
        ++group.items;
        group.bytes += item.bytes;
        return true;
    });
    if (group.items > 0) take(group);
}

Census::Tallies Census::take(const rest::Target& target) {
    const std::shared_ptr<Known> known = find(target.metadata.rid);
    const std::scoped_lock lock(known->mutex);
    const auto partitions = target.metadata.partitions.partitions();

    // A version is read before the items, so a write in between only costs another count.
    std::map<partition::PartitionId, Counted> current;
    Tallies tallies;
    for (const partition::PhysicalPartition& each : partitions) {
        const auto version = current[each.id].version = engine::items_version(target.container(), each);
        const auto earlier = known->partitions.find(each.id);
        const bool is_unchanged = version && earlier != known->partitions.end() && earlier->second.version == version;
        tallies.push_back(is_unchanged ? earlier->second.tally : nullptr);
    }
    count_missing(target, tallies);
    for (std::size_t i = 0; i < partitions.size(); ++i) current[partitions[i].id].tally = tallies[i];
    known->partitions = std::move(current);
    return tallies;
}

std::shared_ptr<Census::Known> Census::find(const std::string& rid) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = std::ranges::find(containers_, rid, &Known::rid); found != containers_.end()) {
        containers_.splice(containers_.begin(), containers_, found);
    } else {
        containers_.emplace_front(std::make_shared<Known>())->rid = rid;
        if (containers_.size() > max_containers_kept) containers_.pop_back();
    }
    return containers_.front();
}

Tally sum(const rest::Target& target, const Census::Tallies& tallies) {
    Tally whole(target.key().levels());
    for (const auto& tally : tallies) whole.add(*tally);
    return whole;
}

}  // namespace orrery::explorer
