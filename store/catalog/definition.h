#pragma once

// Container definitions in the service's JSON. ContainerProperties::from_json and to_json are defined here too.

#include <string_view>
#include <vector>

#include "orrery/properties.h"
#include "store/format/container_description.h"

namespace orrery::store {

/// The JSON to store for `properties`, with the service's defaults. Throws Error{BadRequest} unless it is valid.
Json complete_definition(const ContainerProperties& properties);

/// `object` with a member set in its place, added last, or, if `value` is undefined, removed.
Json with_member(const Json& object, std::string_view name, const Json& value);

/// `object` with each member of `defaults` that it lacks, or has as null.
Json with_defaults(Json object, const Json& defaults);

}  // namespace orrery::store
