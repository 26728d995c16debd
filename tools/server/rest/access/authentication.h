#pragma once

// Who sent a request: the holder of the master key, or of a resource token.

#include <chrono>
#include <string>

#include "tools/server/rest/grant.h"
#include "tools/server/rest/service.h"

namespace orrery::rest {

/// Throws Error{Unauthorized} unless the request has a true signature or token, and Error{Forbidden} for one that no
/// longer holds.
Grant authenticate(const Service& service, const http::Request& request, const Address& address);

/// A token that holds until `lifetime` is over, or the permission is deleted or allows something else.
std::string make_resource_token(const Service& service, const engine::Resource& permission,
                                std::chrono::seconds lifetime);

}  // namespace orrery::rest
