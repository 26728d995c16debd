#include "tools/server/rest/routes/resource_feed.h"

#include <algorithm>

#include "core/json/checks.h"
#include "core/partition/resource_id.h"
#include "core/support/base64.h"
#include "tools/server/rest/protocol/text.h"

namespace orrery::rest {
namespace {

constexpr std::size_t max_listing_bytes = std::size_t{4} << 20;
constexpr std::size_t listed_at_a_time = 1000;
/// A listing's continuation token is this, and then the id of the last resource that was looked at, in base64.
constexpr std::string_view listing_token_start = "after:";

std::string read_listing_token(std::string_view token) {
    if (token.empty()) return {};
    std::optional<std::string> id;
    if (token.starts_with(listing_token_start)) id = from_base64(token.substr(listing_token_start.size()));
    if (!id) refuse("the continuation token is not one of this listing");
    return *id;
}

/// Serves a listing, or a query that goes row by row. It reads only about as many resources as the page covers.
http::Response serve_next_resources(const Call& call, const ResourceFeed& feed, const ResourceQuery* query) {
    FeedPage page(feed.parent_rid, feed.list_name);
    std::string after = read_listing_token(call.header("x-ms-continuation"));
    std::size_t rows_left = call.page_size();
    std::size_t page_bytes = 0;
    std::size_t step = std::min(rows_left, listed_at_a_time);
    while (rows_left > 0 && page_bytes < max_listing_bytes) {
        std::vector<Json> resources = feed.list(after, step + 1);
        const bool is_last = resources.size() <= step;
        if (!is_last) resources.pop_back();
        const std::vector<Json> rows =
            query == nullptr ? resources
                             : query->run(resources, {.time_limit = call.service.options.query_time_limit}).to_vector();
        std::size_t bytes = page_bytes;
        for (const Json& row : rows) bytes += encoded_size(json::view(row));
        // A row does not say which resource gave it, so a step is taken whole or not at all.
        if (resources.size() > 1 && (rows.size() > rows_left || bytes > max_listing_bytes)) {
            step = resources.size() / 2;
            continue;
        }
        for (const Json& row : rows) page.add_computed(row);
        if (is_last) return std::move(page).finish();
        rows_left -= rows.size();
        page_bytes = bytes;
        after = resources.back()["id"].as_string();
    }
    return std::move(page).finish(std::string(listing_token_start) + to_base64(after));
}

std::vector<Json> read_if_present(const ResourceFeed& feed, std::string_view name) try {
    return {feed.read(name)};
} catch (const Error& error) {
    if (error.status() != Status::NotFound) throw;
    return {};
}

http::Response serve_page(const Call& call, const ResourceFeed& feed) {
    if (!call.is_query()) return serve_next_resources(call, feed, nullptr);
    const QuerySpec given = call.query();
    const ResourceQuery query(given.sql, given.parameters);
    std::optional<std::string> name = query.required_text("id");
    if (!name && feed.sought_name) name = feed.sought_name(query);
    if (!name && query.is_row_by_row()) return serve_next_resources(call, feed, &query);

    Rows rows = query.run(name ? read_if_present(feed, *name) : feed.list({}, SIZE_MAX), call.query_options());
    FeedPage page(feed.parent_rid, feed.list_name);
    for (const Json& row : rows) page.add_computed(row);
    return std::move(page).finish(rows.continuation());
}

http::Response create_or_upsert(const Call& call, const ResourceFeed& feed) {
    const Json body = call.body();
    try {
        return resource_response(call, 201, feed.create(body));
    } catch (const Error& error) {
        if (error.status() != Status::Conflict || !call.is_upsert() || !feed.replace) throw;
        return resource_response(call, 200, feed.replace(body["id"].as_string(), body, call.header("if-match")));
    }
}

http::Response serve_method(const Call& call, const ResourceFeed& feed) {
    const std::string_view name = call.address.last_name();
    if (name.empty()) {
        if (call.is("GET") || call.is_query()) return serve_page(call, feed);
        if (call.is("POST") && feed.create) return create_or_upsert(call, feed);
    } else if (call.is("GET")) {
        return resource_response(call, 200, feed.read(name));
    } else if (call.is("PUT") && feed.replace) {
        return resource_response(call, 200, feed.replace(name, call.body(), call.header("if-match")));
    } else if (call.is("DELETE") && feed.erase) {
        feed.erase(name, call.header("if-match"));
        return {.status = 204};
    }
    return method_not_allowed(call);
}

/// The database, container or user that holds the addressed resources. The Java SDK builds a resource's own link from
/// its owner's, and cannot read the change feed of a container without that.
struct Owner {
    std::string rid;
    std::string link;  ///< By ids, and fit for a header.
};

Owner find_owner(const Call& call) {
    const engine::Resource database = addressed_database(call);
    const std::string link = "dbs/" + percent_encode(database.id());
    if (call.address.steps() == 2) return {database.rid(), link};
    const auto kind = call.address.is_in_container() ? ResourceKind::Container : ResourceKind::User;
    const engine::Resource owner = database.child(kind, call.address.name(1));
    return {owner.rid(), fmt::format("{}/{}/{}", link, call.address.type(1), percent_encode(owner.id()))};
}

}  // namespace

http::Response serve_resources(const Call& call, const ResourceFeed& feed) {
    if (call.address.steps() < 2) return serve_method(call, feed);
    const Owner owner = find_owner(call);
    http::Response response = serve_method(call, feed);
    response.headers.add("x-ms-content-path", to_rid_text(owner.rid));
    response.headers.add("x-ms-alt-content-path", owner.link);
    return response;
}

ResourceFeed stored_feed(std::string_view list_name, const engine::Resource& parent, ResourceKind kind,
                         const std::function<Json(const Json&)>& admit,
                         const std::function<Json(const engine::Resource&)>& present) {
    ResourceFeed feed{.list_name = list_name, .parent_rid = to_rid_text(parent.rid())};
    feed.list = [=](std::string_view after, std::size_t limit) {
        std::vector<Json> listed;
        for (const engine::Resource& each : parent.children(kind, after, limit)) listed.push_back(present(each));
        return listed;
    };
    feed.create = [=](const Json& body) { return present(parent.create_child(kind, admit(body))); };
    feed.read = [=](std::string_view name) { return present(parent.child(kind, name)); };
    feed.replace = [=](std::string_view name, const Json& body, std::string_view if_match) {
        return present(parent.replace_child(kind, name, admit(body), if_match));
    };
    feed.erase = [=](std::string_view name, std::string_view if_match) { parent.delete_child(kind, name, if_match); };
    return feed;
}

engine::Resource addressed_database(const Call& call) {
    return engine::Resource(call.service.account).child(ResourceKind::Database, call.address.name(0));
}

}  // namespace orrery::rest
