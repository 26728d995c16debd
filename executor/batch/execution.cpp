#include "executor/batch/execution.h"

#include <algorithm>

#include "core/support/worker_pool.h"
#include "planner/physical/operators.h"

namespace orrery::executor {
namespace {

std::size_t usable_threads(std::size_t requested) {
    return requested == 0 ? support::core_count() : std::min(requested, support::core_count());
}

}  // namespace

Execution::Execution(const planner::Bindings& bound, std::vector<UserFunction> functions, functions::QueryClock time,
                     const QueryOptions& options, const Interrupts& interrupts, bool is_for_one_thread)
    : plan(bound.plan()),
      bindings(bound),
      user_functions(std::move(functions)),
      clock(std::move(time)),
      threads(is_for_one_thread ? 1 : usable_threads(options.threads)),
      memory(options.memory_budget, threads),
      profile(options.profile ? plan.physical->operators.size() : 0),
      interrupts_(interrupts) {}

void Execution::check_interrupts() const {
    if (is_abandoned_) throw Error(Status::Cancelled, "the query was cancelled");
    interrupts_.check(share_of_time_);
}

bool Execution::attempt(const std::function<void()>& work) {
    bool has_succeeded = true;
    share_of_time_ = 0.5;
    try {
        work();
    } catch (const Error&) {
        has_succeeded = is_abandoned_ = false;
    }
    share_of_time_ = 1;
    return has_succeeded;
}

}  // namespace orrery::executor
