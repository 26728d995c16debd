#include "tools/server/rest/routes/resource_feed.h"

#include "core/json/checks.h"
#include "core/partition/resource_id.h"
#include "tools/server/rest/query/resource_query.h"

namespace orrery::rest {
namespace {

http::Response serve_page(const Call& call, const ResourceFeed& feed) {
    const QuerySpec query = call.is_query() ? call.query() : QuerySpec{"SELECT * FROM root"};
    Rows rows = query_resources(feed.list(), query.sql, query.parameters, call.query_options());
    FeedPage page(feed.parent_rid, feed.list_name);
    for (const Json& row : rows) page.add(row);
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

}  // namespace

http::Response serve_resources(const Call& call, const ResourceFeed& feed) {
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

ResourceFeed stored_feed(std::string_view list_name, const engine::Resource& parent, engine::ResourceKind kind,
                         const std::function<Json(const Json&)>& admit,
                         const std::function<Json(const engine::Resource&)>& present) {
    ResourceFeed feed{.list_name = list_name, .parent_rid = to_rid_text(parent.rid())};
    feed.list = [=] {
        std::vector<Json> listed;
        for (const engine::Resource& each : parent.children(kind)) listed.push_back(present(each));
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
    return engine::Resource(call.service.account).child(engine::ResourceKind::Database, call.address.name(0));
}

}  // namespace orrery::rest
