#pragma once

#include <cstddef>
#include <functional>

namespace orrery::support {

/// The cores that this process may use; at least 1.
std::size_t core_count();

/// Calls `work(0)` on this thread, and `work(1)` to `work(threads - 1)` on threads of a shared pool. A call that has
/// not begun by the time that `work(0)` returns is never made, so the calls must take their tasks from a common
/// supply. Returns when all that began have ended, and rethrows the first exception.
void work_together(std::size_t threads, const std::function<void(std::size_t thread)>& work);

}  // namespace orrery::support
