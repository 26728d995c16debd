#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/server/rest/query/resource_query.h"
#include "tools/server/rest/request/responses.h"

namespace orrery::rest {

/// The resources of one type under one parent, as the service's JSON. An operation that is left unset is not allowed.
struct ResourceFeed {
    std::string_view list_name;  ///< Such as "Databases".
    std::string parent_rid{};

    /// Gives those that follow the id `after`, which need not exist any more. An empty one is the beginning.
    std::function<std::vector<Json>(std::string_view after, std::size_t limit)> list{};
    std::function<Json(const Json& body)> create{};
    /// A `name` is an id or a `_rid`.
    std::function<Json(std::string_view name)> read{};
    std::function<Json(std::string_view name, const Json& body, std::string_view if_match)> replace{};
    std::function<void(std::string_view name, std::string_view if_match)> erase{};
    /// Gives the name of the only resource that a query can match, if there is one and the query does not give its id.
    std::function<std::optional<std::string>(const ResourceQuery& query)> sought_name{};
};

/// Lists, queries, creates, upserts, reads, replaces or deletes, as the call's method and last step say.
http::Response serve_resources(const Call& call, const ResourceFeed& feed);

/// A feed of resources that are stored as they are given. `admit` checks a body and returns what to store, and
/// `present` gives what a client sees.
ResourceFeed stored_feed(std::string_view list_name, const engine::Resource& parent, ResourceKind kind,
                         const std::function<Json(const Json&)>& admit,
                         const std::function<Json(const engine::Resource&)>& present = &engine::Resource::body);

/// The database that the call's address lies in.
engine::Resource addressed_database(const Call& call);

}  // namespace orrery::rest
