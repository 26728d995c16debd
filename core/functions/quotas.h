#pragma once

// The service's quotas on one query. The library warns of a query that passes one, and the server refuses it.

#include <cstddef>

namespace orrery::functions {

inline constexpr std::size_t max_joins = 10;
inline constexpr std::size_t max_user_functions = 10;

}  // namespace orrery::functions
