#pragma once

#include <chrono>
#include <cstddef>

namespace orrery::scripting {

/// What a stored procedure, the triggers of one write, or one call of a user-defined function may use.
struct Limits {
    /// Exceeding it is an Error{RequestTimeout}.
    std::chrono::milliseconds time = std::chrono::seconds(5);
    /// In bytes. Exceeding it is an Error{BadRequest}.
    std::size_t memory = std::size_t{128} << 20;
    /// Whether the service's quota of user-defined functions applies to a query.
    bool has_quotas = true;
};

inline constexpr const char* quota_hint = "--no-quotas lifts this quota of the service";

}  // namespace orrery::scripting
