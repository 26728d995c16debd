#include "store/catalog/throttle.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace orrery::store {
namespace {

/// The service's substatus for a throttled request.
constexpr int request_rate_too_large = 3200;
constexpr std::size_t database_rid_size = 4;

}  // namespace

/// Refills each bucket that a request draws on, and calls `visit(bucket, rate, share of the charge, partition id)`. The
/// id is empty for a database's bucket.
template <typename Visit>
void Throttle::visit_buckets(const ContainerDescription& container, Partitions partitions, Visit visit) {
    if (!container.properties.throttle) return;
    const std::scoped_lock lock(mutex_);
    const auto now = clock_();
    const auto refilled = [&](const std::string& name, double rate) -> Bucket& {
        Bucket& bucket = buckets_.try_emplace(name, Bucket{rate, now}).first->second;
        const std::chrono::duration<double> elapsed = now - std::exchange(bucket.refilled, now);
        bucket.balance = std::min(rate, bucket.balance + rate * std::max(elapsed.count(), 0.0));
        return bucket;
    };

    const auto total = static_cast<double>(container.throughput.request_units);
    const double rate = total / static_cast<double>(container.partitions.size());
    for (const partition::PhysicalPartition& partition : partitions) {
        visit(refilled(container.rid + std::to_string(partition.id), rate), rate,
              1 / static_cast<double>(partitions.size()), std::optional(partition.id));
    }
    if (container.shares_throughput) {
        visit(refilled(container.rid.substr(0, database_rid_size), total), total, 1, std::nullopt);
    }
}

void Throttle::admit(const ContainerDescription& container, Partitions partitions) {
    visit_buckets(
        container, partitions, [](Bucket& bucket, double rate, double, std::optional<partition::PartitionId> id) {
            if (bucket.balance > 0) return;
            const std::chrono::milliseconds wait(static_cast<std::int64_t>(std::floor(-bucket.balance / rate * 1000)) +
                                                 1);
            throw Error(
                Status::TooManyRequests,
                fmt::format("Request rate is large: {} has used up its {:.6g} RU/s; retry after {} ms",
                            id ? fmt::format("physical partition {}", *id) : "the database", rate, wait.count()),
                {.substatus = request_rate_too_large, .retry_after = wait});
        });
}

void Throttle::spend(const ContainerDescription& container, Partitions partitions, double charge) {
    visit_buckets(container, partitions,
                  [&](Bucket& bucket, double, double part, std::optional<partition::PartitionId>) {
                      bucket.balance -= charge * part;
                  });
}

}  // namespace orrery::store
