#include "core/support/memory_budget.h"

#include <algorithm>

#include <fmt/core.h>

#include "orrery/error.h"

namespace orrery::support {

void MemoryClaim::claim_more() {
    // Claiming a little ahead keeps threads from contending for the budget on every row.
    const std::size_t more = used_ - claimed_ + std::min<std::size_t>(budget_.limit_ / 256, 1 << 16);
    claimed_ += more;
    if ((budget_.claimed_ += more) <= budget_.limit_) return;
    throw Error(Status::BadRequest,
                fmt::format("{} needs more than the query's memory budget of {} bytes", operation_, budget_.limit_),
                {.hint = "narrow the filter, ask for fewer rows or smaller ones, or raise the budget"});
}

}  // namespace orrery::support
