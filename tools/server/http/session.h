#pragma once

#include "gateway/http/connection.h"
#include "gateway/http/server.h"

namespace orrery::gateway::http {

/// Answers the requests on `stream`, one after another, until either side closes the connection.
void run_session(Connection& connection, Stream& stream, const Limits& limits, const Handler& handler);

}  // namespace orrery::gateway::http
