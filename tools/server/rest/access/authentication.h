#pragma once

// Who sent a request: the holder of the master key, or of a resource token.

#include <chrono>
#include <string>

#include "tools/server/http/message.h"
#include "tools/server/rest/access/grant.h"
#include "tools/server/rest/service/service.h"

namespace orrery::rest {

/// Throws Error{Unauthorized} unless the request has a valid signature or token, and Error{Forbidden} if it has expired
/// or been revoked.
Grant authenticate(const Service& service, const http::Request& request, const Address& address);

/// Makes a token that is valid until `lifetime` is over, or until the permission is deleted or changed.
std::string make_resource_token(const Service& service, const engine::Resource& permission,
                                std::chrono::seconds lifetime);

}  // namespace orrery::rest
