#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "core/functions/call_context.h"
#include "core/support/memory_budget.h"
#include "executor/batch/interrupts.h"
#include "orrery/query.h"
#include "planner/rewrite/bindings.h"

namespace orrery::executor {

/// What the scans of one query have done.
struct ScanCounters {
    std::atomic<std::uint64_t> items_read = 0;
    std::atomic<std::uint64_t> items_fetched = 0;
    std::atomic<std::uint64_t> tiles_read = 0;
    std::atomic<std::uint64_t> tiles_skipped = 0;
    std::atomic<std::uint64_t> rows_aggregated = 0;
};

struct OperatorCounters {
    std::atomic<std::uint64_t> rows = 0;
    std::atomic<std::int64_t> nanoseconds = 0;
};

/// What the threads of one run of a plan share.
class Execution {
public:
    /// `functions` are in the plan's order. The arguments that are references must outlive this object.
    Execution(const planner::Bindings& bound, std::vector<UserFunction> functions, functions::QueryClock time,
              const QueryOptions& options, const Interrupts& interrupts, bool is_for_one_thread = false);

    /// Throws if the query has been cancelled, has run out of time, or has failed on another thread.
    void check_interrupts() const;
    /// Makes the other threads stop at their next check.
    void abandon() { is_abandoned_ = true; }

    /// Runs work that the query can do without, until it has used half of its time. False if the work threw an Error.
    bool attempt(const std::function<void()>& work);
    /// Whether the query has been so quick that it could have afforded an attempt.
    bool has_time_to_spare() const { return !interrupts_.has_used(0.25); }

    const planner::Plan& plan;
    const planner::Bindings& bindings;
    const std::vector<UserFunction> user_functions;
    const functions::QueryClock clock;
    const std::size_t threads;
    const support::MemoryBudget memory;
    ScanCounters counters;
    /// For each operator of the plan; empty unless the run is profiled.
    std::vector<OperatorCounters> profile;

private:
    const Interrupts& interrupts_;
    std::atomic<bool> is_abandoned_ = false;
    double share_of_time_ = 1;
};

}  // namespace orrery::executor
