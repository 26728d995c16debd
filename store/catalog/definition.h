#pragma once

// Container definitions in the service's JSON. ContainerProperties::from_json and to_json are defined here too.

#include <string_view>
#include <vector>

#include "orrery/properties.h"
#include "store/format/container_description.h"

namespace orrery::store {

/// The JSON to store for `properties`, with the service's defaults. Throws Error{BadRequest} unless it is valid.
Json complete_definition(const ContainerProperties& properties);

}  // namespace orrery::store
