#pragma once

// The phrases that the text and the HTML page share.

#include <string>
#include <vector>

#include "tools/advisor/advise.h"

namespace orrery::cli {

/// One sentence that names the sample and the workload on which the advice is based.
std::string basis_of(const advisor::Advice& advice);

/// "Recommended", "Workable" or "Unsafe".
std::string_view standing_of(const advisor::RankedKey& candidate, const advisor::Advice& advice);

struct Detail {
    std::string_view label;
    std::string text;
};
/// The facts that fit neither a table nor a reason.
std::vector<Detail> details_of(const advisor::Assessment& facts);

/// Returns the indexes of the queries, the most frequent first.
std::vector<std::size_t> by_frequency(const advisor::Advice& advice);

}  // namespace orrery::cli
