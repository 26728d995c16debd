#pragma once

#include <vector>

#include "planner/routing/router.h"

namespace orrery::planner {

inline constexpr std::string_view composite_index_rule = "composite-index";

/// What the service may refuse in `plan` on a container with this key and indexing policy, and the likely slips that
/// keep `route` from being narrower. An undefined policy is the default one, which has no composite index.
std::vector<Caution> cautions_for(const Plan& plan, const Route& route, const partition::KeyDefinition& key,
                                  json::Value indexing_policy);

}  // namespace orrery::planner
