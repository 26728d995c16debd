#pragma once

#include <vector>

#include "tools/advisor/ranking/verdict.h"

namespace orrery::advisor {

/// Assesses the promising keys. The search starts from the properties that queries fix and from those that look like
/// keys. It adds a level wherever a logical partition is over half full, and tries synthetic keys wherever the first
/// level may be a bottleneck.
std::vector<Assessment> search_keys(const PlannedWorkload& workload, const Projection& projection);

}  // namespace orrery::advisor
