#include "tools/server/rest/request/responses.h"

#include <cmath>

#include "core/json/checks.h"
#include "tools/server/rest/protocol/service_wording.h"

namespace orrery::rest {
namespace {

/// The service's report on a refused query, which tools read for its position.
std::string query_report(const Error& error) {
    const ErrorDetails& details = error.details();
    const SourceSpan span = details.position->span;
    const std::string message = describe(error);
    const Json entry = Json::object({{"severity", "Error"},
                                     {"location", Json::object({{"start", span.start}, {"end", span.end}})},
                                     {"code", details.code.empty() ? Json() : Json(details.code)},
                                     {"message", json::is_utf8(message) ? message : "the query is not UTF-8"}});
    return Json::object({{"errors", Json::array({entry})}}).text();
}

}  // namespace

double rounded_charge(double request_units) {
    return std::round(request_units * 100) / 100;
}

void set_charge(http::Response& response, double request_units) {
    response.headers.set(request_charge_header, fmt::format("{}", rounded_charge(request_units)));
}

http::Response resource_response(const Call& call, int status, std::string text, std::string_view etag) {
    const std::string_view known = call.header("if-none-match");
    const bool is_known = call.is("GET") && (known == etag || known == "*");
    http::Response response{.status = is_known ? 304 : status, .body = is_known ? "" : std::move(text)};
    response.headers.add("etag", etag);
    const std::string_view target = call.request.target;
    if (call.is("GET") && target.starts_with('/'))
        response.headers.add("content-location", call.url_of(target.substr(0, target.find('?'))));
    return response;
}

http::Response resource_response(const Call& call, int status, const Json& resource) {
    return resource_response(call, status, resource.text(), resource["_etag"].as_string());
}

FeedPage::FeedPage(std::string_view parent_rid, std::string_view list)
    : body_(fmt::format(R"({{"_rid":"{}","{}":[)", parent_rid, list)) {}

void FeedPage::add(const Json& row) {
    if (count_++ > 0) body_ += ',';
    json::write(json::view(row), body_);
}

void FeedPage::add_computed(const Json& row) {
    const std::size_t start = body_.size() + (count_ > 0 ? 1 : 0);
    add(row);
    if (body_.size() - start <= max_response_bytes) return;
    fail(Status::RequestEntityTooLarge,
         "The size of the response exceeded the maximum allowed size: one row has {} bytes, and the limit is 4 MB",
         body_.size() - start);
}

http::Response FeedPage::finish(std::string_view continuation) && {
    const std::string count = std::to_string(count_);
    body_.append(R"(],"_count":)").append(count) += '}';
    http::Response response{.body = std::move(body_)};
    response.headers.add("x-ms-item-count", count);
    if (!continuation.empty()) response.headers.add("x-ms-continuation", continuation);
    return response;
}

std::string describe(const Error& error) {
    const std::string& hint = error.details().hint;
    std::string text = hint.empty() ? error.message() : fmt::format("{} (hint: {})", error.message(), hint);
    const std::string theirs = error.status() == Status::BadRequest ? service_wording(error.message()) : "";
    return theirs.empty() ? text : fmt::format("{} Cause: {}", theirs, text);
}

http::Response error_response(const Error& error) {
    http::Response response = http::error_response(static_cast<int>(error.status()),
                                                   error.details().position ? query_report(error) : describe(error));
    if (error.substatus() != 0) response.headers.add("x-ms-substatus", std::to_string(error.substatus()));
    if (error.status() == Status::TooManyRequests) {
        response.headers.add("x-ms-retry-after-ms", std::to_string(error.details().retry_after.count()));
        set_charge(response, 0);
    }
    return response;
}

http::Response method_not_allowed(const Call& call) {
    return http::error_response(405,
                                fmt::format("{} is not supported on {}", call.request.method, call.request.target));
}

void refuse_unsupported(std::string_view feature, std::string hint) {
    throw Error(Status::BadRequest, fmt::format("Orrery does not support {}", feature), {.hint = std::move(hint)});
}

}  // namespace orrery::rest
