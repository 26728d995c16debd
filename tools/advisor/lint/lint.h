#pragma once

// Checks queries against a container's definition, with no data. A parameter stands for some one value.

#include <span>
#include <string>
#include <vector>

#include "orrery/properties.h"
#include "tools/advisor/workload.h"

namespace orrery::advisor {

struct Finding {
    std::string rule;
    bool is_error = false;
    bool is_allowed = false;  ///< By a comment on its query.
    Place start{};            ///< Without a file for what the command line defined.
    Place end{};              ///< Exclusive.
    std::string message{};
    std::string suggestion{};

    std::string_view level() const { return is_error ? "error" : "warning"; }
};

/// The findings on `container`, whose unique keys are defined at `definition`, and then those on each query in turn.
/// Throws Error{BadRequest} for a definition that the service would refuse.
std::vector<Finding> lint(std::span<const Query> queries, const ContainerProperties& container,
                          const Place& definition);

/// What `finding` is in the output of `lint --format json`.
Json to_json(const Finding& finding);

/// A SARIF 2.1.0 log of one run.
Json to_sarif(std::span<const Finding> findings);

}  // namespace orrery::advisor
