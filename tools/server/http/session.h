#pragma once

#include "tools/server/http/connection.h"
#include "tools/server/http/server.h"

namespace orrery::http {

/// Answers the requests on `stream`, one after another, until either side closes the connection.
void run_session(Connection& connection, Stream& stream, const Limits& limits, const Handler& handler);

}  // namespace orrery::http
