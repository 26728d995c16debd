#pragma once

#include <span>
#include <string>

#include "core/functions/search/language.h"
#include "core/json/value.h"

namespace orrery::store::search {

/// The full-text index of `entries`. The same arguments always give the same bytes.
std::string write_text_index(std::span<const json::Value> entries, functions::Language language);

}  // namespace orrery::store::search
