#pragma once

// Each family is defined in the file of its name, beside its implementations.

#include "core/functions/function.h"

namespace orrery::functions {

extern const Family aggregate_family, math_family, integer_family, type_family, conditional_family, string_family,
    string_search_family, regex_family, array_family, set_family, date_time_family, spatial_family, full_text_family,
    vector_family;

}  // namespace orrery::functions
