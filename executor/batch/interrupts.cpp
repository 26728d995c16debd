#include "executor/batch/interrupts.h"

#include <fmt/core.h>

namespace orrery::executor {

void Interrupts::check() const {
    if (stop_.stop_requested()) throw Error(Status::Cancelled, "the query was cancelled");
    if (time_limit_.count() <= 0) return;
    if (std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() - started) >=
        time_limit_) {
        throw Error(Status::RequestTimeout,
                    fmt::format("the query ran past its time limit of {} ms", time_limit_.count()));
    }
}

}  // namespace orrery::executor
