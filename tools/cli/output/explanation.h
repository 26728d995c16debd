#pragma once

// Formats a query's plan and statistics, as text for people and as JSON for scripts.

#include <optional>
#include <string>

#include "orrery/query.h"

namespace orrery::cli {

std::string explanation_text(const Explanation& explanation, const std::optional<QueryStatistics>& statistics = {});
Json explanation_json(const Explanation& explanation, const std::optional<QueryStatistics>& statistics = {});

/// One line: "3 rows, targeted, 2 of 16 partitions, 120 items read, 0.41 ms, about 5.20 RU".
std::string statistics_line(const QueryStatistics& statistics);

}  // namespace orrery::cli
