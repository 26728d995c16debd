#pragma once

// Container definitions in the service's JSON. ContainerProperties::from_json and to_json are defined here too.

#include "orrery/properties.h"

namespace orrery::store {

/// The JSON to store for `properties`, with the service's defaults. Throws Error{BadRequest} unless it is valid.
Json complete_definition(const ContainerProperties& properties);

}  // namespace orrery::store
