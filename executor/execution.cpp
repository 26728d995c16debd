#include "executor/execution.h"

#include "core/support/worker_pool.h"

namespace orrery::executor {
namespace {

std::size_t usable_threads(std::size_t requested) {
    return requested == 0 ? support::core_count() : std::min(requested, support::core_count());
}

}  // namespace

Execution::Execution(const planner::Bindings& bound, std::vector<UserFunction> functions, ItemSource source,
                     functions::QueryClock time, const QueryOptions& options, const Interrupts& interrupts)
    : plan(bound.plan()),
      bindings(bound),
      user_functions(std::move(functions)),
      items(std::move(source)),
      clock(std::move(time)),
      now(store::to_seconds(clock.started)),
      threads(items.is_transaction ? 1 : usable_threads(options.threads)),
      memory(options.memory_budget),
      interrupts_(interrupts) {}

void Execution::check_interrupts() const {
    if (is_abandoned_) throw Error(Status::Cancelled, "the query was cancelled");
    interrupts_.check();
}

}  // namespace orrery::executor
