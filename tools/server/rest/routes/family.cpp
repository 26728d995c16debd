#include "tools/server/rest/routes/family.h"

#include "core/json/checks.h"
#include "core/partition/resource_id.h"
#include "core/partition/system_properties.h"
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

Family catalogued_family(const Call& call, std::string_view list_name, const store::Resource& parent,
                         store::ResourceKind kind, const std::function<Json(const Json&)>& admit,
                         const std::function<Json(const store::Resource&)>& present) {
    using store::Resource;
    using store::ResourceWriter;
    const Service* service = &call.service;
    const store::AccountStore* catalog = &service->state()->catalog;
    Family family{.list_name = list_name, .parent_rid = to_rid_text(parent.rid)};
    family.list = [=] {
        std::vector<Json> listed;
        for (const Resource& each : list_resources(*service->latest(), parent, kind)) listed.push_back(present(each));
        return listed;
    };
    family.create = [=](const Json& given) {
        const Json body = admit(given);
        Resource created;
        catalog->change(
            [&](StoreTransaction&, const ResourceWriter& writer) { created = writer.create(parent, kind, body); });
        return present(created);
    };
    family.read = [=](std::string_view name) {
        return present(locate_resource(*service->latest(), parent, kind, name));
    };
    family.replace = [=](std::string_view name, const Json& given, std::string_view if_match) {
        const Json body = admit(given);
        Resource replaced;
        catalog->change([&](StoreTransaction& transaction, const ResourceWriter& writer) {
            replaced = locate_resource(transaction, parent, kind, name);
            writer.replace(replaced, body, if_match);
        });
        return present(replaced);
    };
    family.erase = [=](std::string_view name, std::string_view if_match) {
        catalog->change([&](StoreTransaction& transaction, const ResourceWriter& writer) {
            const Resource erased = locate_resource(transaction, parent, kind, name);
            check_etag(if_match, erased.body["_etag"].as_string());
            writer.erase(erased);
        });
    };
    return family;
}

store::Resource addressed_database(const Call& call) {
    return store::locate_resource(*call.service.latest(), {}, store::ResourceKind::Database, call.address.name(0));
}

}  // namespace orrery::rest
