#include "core/partition/partition_map.h"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "core/json/builder.h"
#include "orrery/error.h"

namespace orrery::partition {
namespace {

using json::Value;

[[noreturn]] void refuse_map() {
    throw Error(Status::BadRequest, "the partition key ranges do not cover every key exactly once");
}

std::string_view read_string(Value value) {
    if (!value.is_string()) refuse_map();
    return value.as_string();
}

PartitionId read_id(Value value) {
    const std::string_view digits = read_string(value);
    PartitionId id = 0;
    if (std::from_chars(digits.begin(), digits.end(), id) != std::from_chars_result{digits.end(), {}}) refuse_map();
    return id;
}

}  // namespace

PartitionMap::PartitionMap(HashVersion version, std::size_t count) {
    if (count == 0 || count > max_initial_partitions) {
        throw Error(Status::BadRequest, fmt::format("a container starts with 1 to {} physical partitions, not {}",
                                                    max_initial_partitions, count));
    }
    partitions_.resize(count);
    for (std::size_t i = 0; i < count; ++i) {
        partitions_[i].id = next_id_++;
        if (i > 0) partitions_[i].range.begin = partitions_[i - 1].range.end = equal_boundary(version, i, count);
    }
}

Json PartitionMap::to_json() const {
    json::Builder out;
    out.begin_array();
    for (const PhysicalPartition& partition : partitions_) {
        out.begin_object().add("id", Value::string(std::to_string(partition.id)));
        out.add("minInclusive", Value::string(to_hex(partition.range.begin)));
        out.add("maxExclusive", Value::string(to_hex(partition.range.end)));
        out.name("parents").begin_array();
        for (const PartitionId parent : partition.parents) out.add(Value::string(std::to_string(parent)));
        out.end().end();
    }
    return out.end().json();
}

PartitionMap PartitionMap::from_json(Value ranges) {
    PartitionMap map;
    std::string covered;
    for (const Value entry : ranges.elements()) {
        PhysicalPartition partition{
            read_id(entry.member("id")),
            {from_hex(read_string(entry.member("minInclusive"))), from_hex(read_string(entry.member("maxExclusive")))}};
        for (const Value parent : entry.member("parents").elements()) partition.parents.push_back(read_id(parent));
        if (partition.range.begin != covered || partition.range.empty()) refuse_map();
        covered = partition.range.end;
        map.next_id_ = std::max(map.next_id_, partition.id + 1);
        map.partitions_.push_back(std::move(partition));
    }
    if (covered != Range().end) refuse_map();
    return map;
}

std::size_t PartitionMap::index_of(std::string_view effective_key) const {
    const auto holder = std::partition_point(partitions_.begin(), partitions_.end() - 1,
                                             [&](const auto& each) { return each.range.end <= effective_key; });
    return static_cast<std::size_t>(holder - partitions_.begin());
}

const PhysicalPartition& PartitionMap::locate(std::string_view effective_key) const {
    return partitions_[index_of(effective_key)];
}

std::span<const PhysicalPartition> PartitionMap::overlapping(const Range& range) const {
    const auto rest = partitions().subspan(index_of(range.begin));
    return {rest.begin(), std::partition_point(rest.begin(), rest.end(),
                                               [&](const auto& each) { return each.range.overlaps(range); })};
}

const PhysicalPartition* PartitionMap::find(PartitionId id) const {
    const auto found =
        std::find_if(partitions_.begin(), partitions_.end(), [&](const auto& each) { return each.id == id; });
    return found == partitions_.end() ? nullptr : &*found;
}

std::span<const PhysicalPartition, 2> PartitionMap::split(std::string_view boundary) {
    const std::size_t index = index_of(boundary);
    PhysicalPartition& lower = partitions_[index];
    if (!lower.range.contains(boundary) || lower.range.begin == boundary)
        throw Error(Status::BadRequest, fmt::format("no partition can be split at \"{}\"", to_hex(boundary)));

    lower.parents.push_back(lower.id);
    lower.id = next_id_++;
    PhysicalPartition upper{next_id_++, {std::string(boundary), lower.range.end}, lower.parents};
    lower.range.end = upper.range.begin;
    partitions_.insert(partitions_.begin() + static_cast<std::ptrdiff_t>(index) + 1, std::move(upper));
    return partitions().subspan(index).first<2>();
}

}  // namespace orrery::partition
