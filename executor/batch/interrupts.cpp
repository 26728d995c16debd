#include "executor/batch/interrupts.h"

#include <fmt/core.h>

namespace orrery::executor {

void Interrupts::check(double share) const {
    if (stop_.stop_requested()) throw Error(Status::Cancelled, "the query was cancelled");
    if (has_used(share)) {
        throw Error(Status::RequestTimeout,
                    fmt::format("the query ran past its time limit of {} ms", time_limit_.count()));
    }
}

bool Interrupts::has_used(double share) const {
    return time_limit_.count() > 0 && std::chrono::steady_clock::now() - started >= share * time_limit_;
}

}  // namespace orrery::executor
