#include "executor/parallel_scan.h"

#include <exception>

#include "core/support/worker_pool.h"

namespace orrery::executor {
namespace {

/// About what it costs to wake another thread.
constexpr std::chrono::microseconds time_before_sharing{40};

}  // namespace

std::size_t share_morsels(Execution& execution, std::size_t first, std::size_t end,
                          const std::function<bool(std::size_t thread, std::size_t morsel)>& consume) {
    const auto share_from = std::chrono::steady_clock::now() + time_before_sharing;
    while (first < end &&
           (execution.threads == 1 || end - first == 1 || std::chrono::steady_clock::now() < share_from)) {
        execution.check_interrupts();
        if (!consume(0, first++)) return first;
    }
    if (first == end) return end;

    std::atomic<std::size_t> next = first;
    std::atomic<bool> has_stopped = false;
    std::atomic<bool> has_failed = false;
    std::exception_ptr failure;
    support::work_together(std::min(execution.threads, end - first), [&](std::size_t thread) {
        try {
            for (std::size_t morsel = 0; !has_stopped && (morsel = next++) < end;) {
                execution.check_interrupts();
                if (!consume(thread, morsel)) has_stopped = true;
            }
        } catch (...) {
            if (!has_failed.exchange(true)) failure = std::current_exception();
            execution.abandon();
        }
    });
    if (failure) std::rethrow_exception(failure);
    return std::min(next.load(), end);
}

}  // namespace orrery::executor
