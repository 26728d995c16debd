#pragma once

// Builds responses in the service's formats.

#include <cstddef>
#include <string>
#include <string_view>

#include "tools/server/rest/request/call.h"

namespace orrery::rest {

inline constexpr std::string_view request_charge_header = "x-ms-request-charge";
/// The service's limit on one row of a query, and on the items in the answer to a batch or a bulk request.
inline constexpr std::size_t max_response_bytes = std::size_t{4} << 20;

/// Rounds to the two decimals that the service reports.
double rounded_charge(double request_units);
void set_charge(http::Response& response, double request_units);

/// Responds with a resource's JSON text and its ETag. A GET whose If-None-Match has that ETag gets 304 instead.
http::Response resource_response(const Call& call, int status, std::string text, std::string_view etag);
http::Response resource_response(const Call& call, int status, const Json& resource);

/// Builds `{"_rid": ..., "<list>": [...], "_count": ...}`.
class FeedPage {
public:
    FeedPage(std::string_view parent_rid, std::string_view list);

    void add(const Json& row);
    /// Adds a row that a query has computed. Throws Error{RequestEntityTooLarge} if no response could hold it.
    void add_computed(const Json& row);
    /// `continuation` is empty on the last page.
    http::Response finish(std::string_view continuation = {}) &&;

private:
    std::string body_;
    std::size_t count_ = 0;
};

/// The message of `error`, after the service's sentence for it and before its hint, if it has those.
std::string describe(const Error& error);
http::Response error_response(const Error& error);
http::Response method_not_allowed(const Call& call);

[[noreturn]] void refuse_unsupported(std::string_view feature, std::string hint = {});

}  // namespace orrery::rest
