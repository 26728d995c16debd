#pragma once

// What the text and the page say alike.

#include <string>
#include <vector>

#include "tools/advisor/advise.h"

namespace orrery::cli {

/// What the advice rests on, in a sentence.
std::string basis_of(const advisor::Advice& advice);

/// "Recommended", "Workable" or "Unsafe".
std::string_view standing_of(const advisor::Contender& contender, const advisor::Advice& advice);

struct Detail {
    std::string_view label;
    std::string text;
};
/// The facts that fit neither a table nor a reason.
std::vector<Detail> details_of(const advisor::Assessment& facts);

/// The numbers of the queries, the most frequent first.
std::vector<std::size_t> by_frequency(const advisor::Advice& advice);

}  // namespace orrery::cli
