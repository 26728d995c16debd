#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tools/server/http/message.h"
#include "tools/server/rest/access/grant.h"
#include "tools/server/rest/service/service.h"
#include "tools/server/scripting/run.h"

namespace orrery::rest {

/// A query as a request's body gives it.
struct QuerySpec {
    std::string sql;
    Parameters parameters{};
    Json resume_filter{};
};

/// An authenticated request. Whatever reads a part of it throws Error{BadRequest} if that part is malformed.
struct Call {
    bool is(std::string_view method) const { return request.method == method; }
    /// Returns an empty string if there is no such header.
    std::string_view header(std::string_view name) const { return request.headers[name]; }
    bool flag(std::string_view name) const { return http::equal_ignoring_case(header(name), "true"); }
    /// Parses a header as JSON. Returns undefined if there is no such header.
    Json json_header(std::string_view name) const;
    std::optional<std::int64_t> integer_header(std::string_view name) const;

    /// `path` after the scheme and host by which the client has reached the server.
    std::string url_of(std::string_view path) const;

    /// The body, without any byte-order mark.
    std::string_view text() const;
    Json body(Json::Type type = Json::Type::Object) const;
    Json any_body() const;

    bool is_query() const;
    QuerySpec query() const;
    /// The most rows that a page may have.
    std::size_t page_size() const;
    /// Returns query options with the request's paging and the server's time limit.
    QueryOptions query_options() const;

    scripting::Limits script_limits() const { return {.has_quotas = service.options.has_quotas}; }
    /// The ids of the triggers to run before and after a write.
    scripting::Triggers triggers() const;
    bool has_triggers() const;

    /// Whether the client's version of the API is from before 2018-12-31, which made partition keys compulsory.
    bool predates_system_key() const {
        return !header("x-ms-version").empty() && header("x-ms-version") < "2018-12-31";
    }
    bool is_upsert() const { return flag("x-ms-documentdb-is-upsert"); }
    /// Whether the answer to a write should hold the item.
    bool wants_item() const { return !http::equal_ignoring_case(header("prefer"), "return=minimal"); }

    Service& service;
    const http::Request& request;
    Address address;
    Grant grant;
};

}  // namespace orrery::rest
