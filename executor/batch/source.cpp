#include "executor/batch/source.h"

#include <exception>

#include "core/support/worker_pool.h"

namespace orrery::executor {
namespace {

/// This is about what it costs to wake another thread.
constexpr std::chrono::microseconds time_before_sharing{40};

}  // namespace

void share_morsels(Execution& execution, const Source& source, const std::function<bool(std::size_t thread)>& consume,
                   const std::function<void(std::size_t thread)>& finish) {
    const auto may_share = [&] { return execution.threads > 1 && source.morsels_left() > 1; };
    const auto now = std::chrono::steady_clock::now;
    const auto share_from = may_share() ? now() + time_before_sharing : std::chrono::steady_clock::time_point();
    while (!may_share() || now() < share_from) {
        execution.check_interrupts();
        if (consume(0)) continue;
        if (finish) finish(0);
        return;
    }

    std::atomic<bool> has_failed = false;
    std::exception_ptr failure;
    support::work_together(std::min(execution.threads, source.morsels_left()), [&](std::size_t thread) {
        try {
            do {
                execution.check_interrupts();
            } while (consume(thread));
            if (finish) finish(thread);
        } catch (...) {
            if (!has_failed.exchange(true)) failure = std::current_exception();
            execution.abandon();
        }
    });
    if (failure) std::rethrow_exception(failure);
}

}  // namespace orrery::executor
