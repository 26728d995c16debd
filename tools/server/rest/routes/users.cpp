// Users and their permissions.

#include "core/json/checks.h"
#include "core/json/members.h"
#include "tools/server/rest/access/authentication.h"
#include "tools/server/rest/routes/resource_feed.h"
#include "tools/server/rest/routes/routes.h"

namespace orrery::rest {
namespace {

using engine::ResourceKind;

constexpr std::chrono::seconds default_token_lifetime = std::chrono::hours(1);
constexpr std::chrono::seconds max_token_lifetime = std::chrono::hours(24);

std::chrono::seconds read_token_lifetime(const Call& call) {
    constexpr std::string_view name = "x-ms-documentdb-expiry-seconds";
    const std::int64_t seconds = call.integer_header(name).value_or(default_token_lifetime.count());
    if (seconds < 1 || seconds > max_token_lifetime.count()) {
        refuse("{} must be from 1 to {}, not {}", name, max_token_lifetime.count(), seconds);
    }
    return std::chrono::seconds(seconds);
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
        return with_member(body, "_token", {});
    };
    const auto present = [&](const engine::Resource& permission) {
        return with_member(permission.body(), "_token", make_resource_token(call.service, permission, lifetime));
    };
    return serve_resources(call, stored_feed("Permissions", user, ResourceKind::Permission, admit, present));
}

}  // namespace orrery::rest
