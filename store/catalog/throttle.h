#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <span>
#include <string>

#include "orrery/account.h"
#include "store/format/container_description.h"

namespace orrery::store {

/// Limits request rates with token buckets. Each physical partition has a bucket with an equal share of the container's
/// throughput, and a database with shared throughput has one more. A bucket holds one second's worth at most. The
/// request that overdraws it succeeds, and later ones are refused until it has refilled.
///
/// The buckets belong to this process. Both calls are thread-safe, and do nothing if a container's `throttle` is off.
class Throttle {
public:
    using Partitions = std::span<const partition::PhysicalPartition>;

    explicit Throttle(Clock clock) : clock_(std::move(clock)) {}

    /// Throws Error{TooManyRequests}, with the time to wait, if any of the partitions is overdrawn.
    void admit(const ContainerDescription& container, Partitions partitions);
    /// Takes `charge` from the partitions in equal parts.
    void spend(const ContainerDescription& container, Partitions partitions, double charge);

private:
    struct Bucket {
        double balance;
        std::chrono::system_clock::time_point refilled;
    };
    template <typename Visit>
    void visit_buckets(const ContainerDescription& container, Partitions partitions, Visit visit);

    Clock clock_;
    std::mutex mutex_;
    std::map<std::string, Bucket> buckets_;
};

}  // namespace orrery::store
