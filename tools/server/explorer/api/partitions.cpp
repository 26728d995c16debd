// What the physical partitions hold.

#include "core/partition/effective_key.h"
#include "tools/cli/output/output.h"
#include "tools/server/explorer/api/endpoints.h"

namespace orrery::explorer {
namespace {

constexpr std::size_t groups_listed = 10;

/// For each level of the key, its largest groups and the places of the physical partitions that each lies in.
Json levels_json(const partition::PartitionMap& map, const Tally& tally) {
    const auto placed = [&](const Group& group) {
        const auto partitions = map.overlapping(partition::Range::under(group.effective_key));
        return Json::object({{"key", key_json(group.key)},
                             {"items", group.items},
                             {"bytes", group.bytes},
                             {"firstPartition", partitions.data() - map.partitions().data()},
                             {"partitionCount", partitions.size()}});
    };
    return cli::json_array(tally.levels, [&](const Ranking& ranking) {
        std::vector<Group> largest = ranking.largest();
        largest.resize(std::min(largest.size(), groups_listed));
        return Json::object({{"count", ranking.count()}, {"largest", cli::json_array(largest, placed)}});
    });
}

Json partition_json(const partition::PhysicalPartition& partition, const Tally& tally) {
    const std::vector<Group> first_level = tally.levels.front().largest();
    return Json::object(
        {{"id", std::to_string(partition.id)},
         {"min", partition::to_hex(partition.range.begin)},
         {"max", partition::to_hex(partition.range.end)},
         {"parents", cli::json_array(partition.parents, [](partition::PartitionId id) { return std::to_string(id); })},
         {"items", tally.items},
         {"bytes", tally.bytes},
         {"keys", tally.levels.back().count()},
         {"firstLevelCount", tally.levels.front().count()},
         {"largest", first_level.empty() ? Json() : key_json(first_level.front().key)}});
}

}  // namespace

/// The levels are those of the partition that the argument `partition` names, if it exists, and else of the container.
Json describe_partitions(const Call& call) {
    const rest::Target target = call.target();
    const partition::PartitionMap& map = target.metadata.partitions;
    const Census::Tallies tallies = call.state.census.take(target);
    const Tally whole = sum(target, tallies);
    const ContainerProperties properties = target.container().properties();

    const std::string chosen_id = call.text("partition");
    const Tally* chosen = &whole;
    std::vector<Json> partitions;
    for (std::size_t i = 0; i < map.size(); ++i) {
        partitions.push_back(partition_json(map.partitions()[i], *tallies[i]));
        if (std::to_string(map.partitions()[i].id) == chosen_id) chosen = tallies[i].get();
    }
    return Json::object({{"items", whole.items},
                         {"bytes", whole.bytes},
                         {"keys", whole.levels.back().count()},
                         {"physicalLimit", properties.max_physical_partition_bytes},
                         {"logicalLimit", properties.max_logical_partition_bytes},
                         {"partitions", Json::array(partitions)},
                         {"levels", levels_json(map, *chosen)}});
}

}  // namespace orrery::explorer
