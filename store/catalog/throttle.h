#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <span>
#include <string>

#include "orrery/account.h"
#include "store/format/container_description.h"

namespace orrery::store {

/// Holds each physical partition to its equal share of the throughput, and the containers that share a database's
/// throughput to that. A budget refills steadily and saves up one second at most. The request that overdraws it goes
/// through, and later ones wait. Budgets belong to this process. Safe to call from several threads.
///
/// Both calls do nothing for a container whose `throttle` is off.
class Throttle {
public:
    using Partitions = std::span<const partition::PhysicalPartition>;

    explicit Throttle(Clock clock) : clock_(std::move(clock)) {}

    /// Throws Error{TooManyRequests}, with the time to wait, if any of the partitions is overdrawn.
    void admit(const ContainerDescription& container, Partitions partitions);
    /// Takes `charge` from the partitions in equal parts.
    void spend(const ContainerDescription& container, Partitions partitions, double charge);

private:
    struct Budget {
        double balance;
        std::chrono::system_clock::time_point refilled;
    };
    template <typename Visit>
    void visit_budgets(const ContainerDescription& container, Partitions partitions, Visit visit);

    Clock clock_;
    std::mutex mutex_;
    std::map<std::string, Budget> budgets_;
};

}  // namespace orrery::store
