#pragma once

// The three forms in which advice is given.

#include <string>

#include "tools/advisor/advise.h"
#include "tools/cli/advice/definition.h"

namespace orrery::cli {

/// The text is sanitized, and wrapped to `width` columns.
std::string advice_text(const advisor::Advice& advice, const Definition& definition, std::size_t width);

Json advice_json(const advisor::Advice& advice, const Definition& definition);

/// A page that has no script and loads nothing.
std::string advice_page(const advisor::Advice& advice, const Definition& definition);

}  // namespace orrery::cli
