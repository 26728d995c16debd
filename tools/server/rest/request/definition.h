#pragma once

// A container's definition as a client sends it and sees it.

#include "tools/server/rest/request/call.h"

namespace orrery::rest {

/// The member of a definition that holds the settings which only Orrery has.
inline constexpr std::string_view own_settings = "orrery";

/// Only a client that predates the system key may define a container without a partition key.
bool asks_for_no_key(const Call& call, const Json& body);
/// Throws Error{BadRequest} for a hierarchical key under a version of the API that lacks them.
void check_key_kind(const Call& call, const Json& body);

/// Applications do not know Orrery's own settings, so a definition that has none is given `settings`.
ContainerProperties read_definition(const Call& call, Json body, const Json& settings);
/// The same for the successor of `current`. Throws Error{BadRequest} if it changes a vector embedding or a vector
/// index, which the service only lets be added or removed.
ContainerProperties read_replacement(const Call& call, const Json& body, const Json& current);

/// A client that predates the system key does not see it. Only such a client sees the kinds of index on a path.
Json as_seen_by(const Call& call, const Json& definition);

}  // namespace orrery::rest
