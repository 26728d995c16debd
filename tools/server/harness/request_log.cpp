#include "tools/server/harness/request_log.h"

#include <fmt/chrono.h>

#include "tools/cli/terminal/terminal.h"

namespace orrery::harness {
namespace {

constexpr std::size_t max_method_width = 20;
constexpr std::size_t max_path_width = 2000;

std::string shown(std::string_view text, std::size_t width) {
    return text.empty() ? "-" : cli::shortened(cli::sanitized(text), width);
}

/// A target that is a whole URL may hold a password, so only a path is shown.
std::string_view path_of(std::string_view target) {
    return target.starts_with('/') ? target.substr(0, target.find('?')) : "";
}

}  // namespace

std::string_view operation_in_headers(const http::Request& request) {
    const http::Headers& headers = request.headers;
    if (request.method != "POST") return headers["a-im"].empty() ? "" : "change feed";
    const auto is = [&](std::string_view name, std::string_view value) {
        return http::equal_ignoring_case(headers[name], value);
    };
    if (is("x-ms-cosmos-is-query-plan-request", "true")) return "query plan";
    if (is("x-ms-cosmos-is-batch-request", "true")) return is("x-ms-cosmos-batch-atomic", "false") ? "bulk" : "batch";
    if (is("x-ms-documentdb-isquery", "true") || is("content-type", "application/query+json")) return "query";
    return is("x-ms-documentdb-is-upsert", "true") ? "upsert" : "";
}

void log_request(const http::Request& request, const http::Response& response, std::chrono::nanoseconds duration) {
    const auto now = std::chrono::system_clock::now();
    const auto milliseconds = now.time_since_epoch() / std::chrono::milliseconds(1) % 1000;
    const std::string_view substatus = response.headers["x-ms-substatus"];
    const std::string_view operation = operation_in_headers(request);
    cli::say(fmt::format(
        "{:%FT%T}.{:03}Z {} {}{} {}{}{} {} RU {}", fmt::gmtime(std::chrono::system_clock::to_time_t(now)), milliseconds,
        shown(request.method, max_method_width), shown(path_of(request.target), max_path_width),
        operation.empty() ? "" : fmt::format(" ({})", operation), response.status, substatus.empty() ? "" : "/",
        substatus, response.headers.find("x-ms-request-charge").value_or("0"), cli::readable_time(duration)));
}

}  // namespace orrery::harness
