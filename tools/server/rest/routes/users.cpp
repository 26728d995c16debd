// Users and their permissions.

#include "core/json/checks.h"
#include "core/json/members.h"
#include "tools/server/rest/access/authentication.h"
#include "tools/server/rest/request/quotas.h"
#include "tools/server/rest/routes/resource_feed.h"
#include "tools/server/rest/routes/routes.h"

namespace orrery::rest {
namespace {

constexpr std::chrono::seconds default_token_lifetime = std::chrono::hours(1);
constexpr std::chrono::seconds max_token_lifetime = std::chrono::hours(24);

std::chrono::seconds read_token_lifetime(const Call& call) {
    constexpr std::string_view name = "x-ms-documentdb-expiry-seconds";
    const std::int64_t seconds = call.integer_header(name).value_or(default_token_lifetime.count());
    if (seconds < 1 || seconds > max_token_lifetime.count()) {
        refuse("{} must be from 1 to {}, not {}", name, max_token_lifetime.count(), seconds);
    }
    check_token_lifetime_quota(call, std::chrono::seconds(seconds));
    return std::chrono::seconds(seconds);
}

/// Either link may name its container by id or by `_rid`.
bool is_same_resource(ContainerCache& containers, const Address& left, const Address& right) {
    if (left.type(2) != right.type(2) || left.name(2) != right.name(2)) return false;
    if (left.link(2) == right.link(2)) return true;
    const std::optional<Target> first = containers.find(left);
    const std::optional<Target> second = containers.find(right);
    return first && second && first->metadata.rid == second->metadata.rid;
}

/// A user has one permission for each resource. One that keeps its resource can be replaced in any case, since
/// release 0.1 stored several.
void check_resource_is_free(const Call& call, const engine::Resource& user, const Json& body, const Address& resource) {
    const Json name = call.is("PUT") ? Json(call.address.last_name()) : body["id"];
    std::optional<std::string> holder;
    for (const engine::Resource& other : user.children(ResourceKind::Permission)) {
        if (!is_same_resource(call.service.containers, resource, Permission::from_json(other.body()).resource))
            continue;
        if (other.body()["id"] == name || other.body()["_rid"] == name) return;
        holder = other.id();
    }
    if (!holder) return;
    throw Error(
        Status::Conflict,
        fmt::format("the user {} already has the permission {} for this resource", quote(user.id()), quote(*holder)),
        {.hint = "replace that permission, or create another user"});
}

}  // namespace

http::Response serve_users(const Call& call) {
    const auto admit = [](const Json& body) { return with_member(body, "_permissions", "permissions/"); };
    return serve_resources(call, stored_feed("Users", addressed_database(call), ResourceKind::User, admit));
}

http::Response serve_permissions(const Call& call) {
    const engine::Resource user = addressed_database(call).child(ResourceKind::User, call.address.name(1));
    const std::chrono::seconds lifetime = read_token_lifetime(call);

    const auto admit = [&](const Json& body) {
        const Permission permission = Permission::from_json(body);
        if (const auto container = call.service.containers.find(permission.resource)) {
            permission.check_key(*container, Status::BadRequest);
        }
        check_resource_is_free(call, user, body, permission.resource);
        return with_member(body, "_token", {});
    };
    const auto present = [&](const engine::Resource& permission) {
        return with_member(permission.body(), "_token", make_resource_token(call.service, permission, lifetime));
    };
    std::unique_lock lock(call.service.catalog_mutex, std::defer_lock);
    if (!call.is("GET") && !call.is_query()) lock.lock();
    return serve_resources(call, stored_feed("Permissions", user, ResourceKind::Permission, admit, present));
}

}  // namespace orrery::rest
