#pragma once

// Checks queries against a container's definition, with no data. A parameter counts as one unknown value.

#include <span>
#include <string>
#include <vector>

#include "orrery/properties.h"
#include "tools/advisor/workload/workload.h"

namespace orrery::advisor {

struct Finding {
    std::string rule;
    bool is_error = false;
    bool is_allowed = false;  ///< Whether a comment on the query allows it.
    Place start{};            ///< It has no file if the command line gave the definition.
    Place end{};              ///< Exclusive.
    std::string message{};
    std::string suggestion{};

    std::string_view level() const { return is_error ? "error" : "warning"; }
};

/// The findings on `container`, whose unique keys are defined at `definition`, and then those on each query in turn.
/// Throws Error{BadRequest} for a definition that the service would refuse.
std::vector<Finding> lint(std::span<const Query> queries, const ContainerProperties& container,
                          const Place& definition);

/// One finding as `lint --format json` prints it.
Json to_json(const Finding& finding);

/// A SARIF 2.1.0 log of one run.
Json to_sarif(std::span<const Finding> findings);

}  // namespace orrery::advisor
