#pragma once

// Points in time, and the ISO 8601 text that stands for them in items.

#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/json/arena.h"

namespace orrery::functions {

using Ticks = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;

/// A date and a time of day in UTC, as a calendar and a clock show them.
struct CalendarTime {
    std::int64_t year = 1;
    std::int64_t month = 1;
    std::int64_t day = 1;
    std::int64_t hour = 0;
    std::int64_t minute = 0;
    std::int64_t second = 0;
    std::int64_t fraction = 0;  ///< In ticks.
};

/// A tick in the years 1 to 9999. Each way of making one gives nothing for an impossible or out-of-range time.
class Instant {
public:
    static std::optional<Instant> at(Ticks since_1970);
    static std::optional<Instant> of(const CalendarTime& time);
    /// Reads `YYYY-MM-DD[Thh:mm:ss[.fffffff]][Z]`, with a space allowed for the T.
    static std::optional<Instant> from(json::Value text);

    Ticks since_1970() const { return since_1970_; }
    CalendarTime calendar_time() const;

    /// `YYYY-MM-DDThh:mm:ss.fffffffZ`.
    json::Value to_value(json::Arena& arena) const;

    /// Writes the instant as a .NET custom format string says, in the invariant culture. Nothing for a bad pattern.
    std::optional<std::string> format(std::string_view pattern) const;

private:
    explicit Instant(Ticks since_1970) : since_1970_(since_1970) {}

    Ticks since_1970_;
};

}  // namespace orrery::functions
