#pragma once

#include <vector>

#include "tools/advisor/verdict.h"

namespace orrery::advisor {

/// Assesses the keys that are worth a look, as a person would find them: it starts from the properties that queries
/// fix and from those that look like keys, adds a level wherever a logical partition is tight, and tries synthetic
/// keys wherever the first level may be a bottleneck.
std::vector<Assessment> search_keys(const Demand& demand, const Projection& projection);

}  // namespace orrery::advisor
