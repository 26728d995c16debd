#pragma once

#include <chrono>

#include "tools/server/http/message.h"

namespace orrery::harness {

/// Several operations share one method and path, and only a header tells them apart. This names such a one: "query",
/// "query plan", "batch", "bulk", "upsert" or "change feed". It is empty for any other.
std::string_view operation_in_headers(const http::Request& request);

/// Prints one line on standard error: the time, method, path, status, charge and duration. Secrets travel in headers,
/// bodies and query strings, so it has no text from those.
void log_request(const http::Request& request, const http::Response& response, std::chrono::nanoseconds duration);

}  // namespace orrery::harness
