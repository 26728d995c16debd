#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "orrery/json.h"

namespace orrery::cli {

/// Lays rows out in aligned columns, one for each property, ending in a newline. Rows that are not objects get a column
/// of their own. Strings appear without quotes and numbers align right. The widest columns are truncated to fit
/// `width`; if that would leave them unreadable, each row becomes a block with a property on each line. Whole items are
/// shown without their system properties.
std::string draw_table(const std::vector<Json>& rows, std::size_t width);

}  // namespace orrery::cli
