#include "tools/server/rest/routes/family.h"

#include "core/json/checks.h"
#include "core/partition/resource_id.h"
#include "tools/server/rest/resource_query.h"

namespace orrery::rest {
namespace {

http::Response serve_feed(const Call& call, const Family& family) {
    const QuerySpec query = call.is_query() ? call.query() : QuerySpec{"SELECT * FROM root"};
    Rows rows = query_resources(family.list(), query.sql, query.parameters, call.query_options());
    FeedPage page(family.parent_rid, family.list_name);
    for (const Json& row : rows) page.add(row);
    return std::move(page).finish(rows.continuation());
}

http::Response create_or_upsert(const Call& call, const Family& family) {
    const Json body = call.body();
    try {
        return resource_response(call, 201, family.create(body));
    } catch (const Error& error) {
        if (error.status() != Status::Conflict || !call.is_upsert() || !family.replace) throw;
        return resource_response(call, 200, family.replace(body["id"].as_string(), body, call.header("if-match")));
    }
}

}  // namespace

http::Response serve_family(const Call& call, const Family& family) {
    const std::string_view name = call.address.last_name();
    if (name.empty()) {
        if (call.is("GET") || call.is_query()) return serve_feed(call, family);
        if (call.is("POST") && family.create) return create_or_upsert(call, family);
    } else if (call.is("GET")) {
        return resource_response(call, 200, family.read(name));
    } else if (call.is("PUT") && family.replace) {
        return resource_response(call, 200, family.replace(name, call.body(), call.header("if-match")));
    } else if (call.is("DELETE") && family.erase) {
        family.erase(name, call.header("if-match"));
        return {.status = 204};
    }
    return method_not_allowed(call);
}

Family catalogued_family(std::string_view list_name, const engine::Resource& parent, engine::ResourceKind kind,
                         const std::function<Json(const Json&)>& admit,
                         const std::function<Json(const engine::Resource&)>& present) {
    Family family{.list_name = list_name, .parent_rid = to_rid_text(parent.rid())};
    family.list = [=] {
        std::vector<Json> listed;
        for (const engine::Resource& each : parent.children(kind)) listed.push_back(present(each));
        return listed;
    };
    family.create = [=](const Json& body) { return present(parent.create_child(kind, admit(body))); };
    family.read = [=](std::string_view name) { return present(parent.child(kind, name)); };
    family.replace = [=](std::string_view name, const Json& body, std::string_view if_match) {
        return present(parent.replace_child(kind, name, admit(body), if_match));
    };
    family.erase = [=](std::string_view name, std::string_view if_match) { parent.delete_child(kind, name, if_match); };
    return family;
}

engine::Resource addressed_database(const Call& call) {
    return engine::Resource(call.service.account).child(engine::ResourceKind::Database, call.address.name(0));
}

}  // namespace orrery::rest
