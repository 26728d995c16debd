// A resource token is `type=resource&ver=1&sig=SIGNATURE;CLAIMS;`. Its claims, in base64, are
//
//   expiry | random bits | signature of the permission's terms | the permission's locator

#include "tools/server/rest/access/authentication.h"

#include <algorithm>

#include "core/json/checks.h"
#include "core/partition/resource_id.h"
#include "core/support/base64.h"
#include "core/support/bytes.h"
#include "core/support/random.h"
#include "tools/server/rest/protocol/text.h"

namespace orrery::rest {
namespace {

constexpr std::chrono::minutes max_clock_skew{15};
constexpr std::size_t terms_start = 2 * sizeof(std::int64_t);
constexpr std::size_t signature_size = 44;
/// The signed text of a request never starts with this, so the signature of a token cannot pass for that of a request.
constexpr std::string_view token_domain = "\nresource token\n";

/// Whether a stranger could own the name in a `Host` header. Nobody can own an address, a name of one label, or one
/// under a domain that is reserved for private use.
bool may_be_public_name(std::string_view host) {
    static constexpr std::string_view reserved[] = {"localhost", "localdomain", "internal",
                                                    "test",      "example",     "invalid"};
    const std::vector<std::string_view> labels = split(host.substr(0, host.find(':')), '.');
    if (labels.size() <= 1 || is_digits(labels.back())) return false;
    return std::ranges::find(reserved, to_lower(labels.back())) == std::end(reserved);
}

/// A web site can point its own name at this machine, and its page can then sign requests with a key that it knows.
/// Over HTTPS the certificate gives that away.
void refuse_rebinding(const Service& service, std::string_view host) {
    if (!service.has_well_known_key || service.options.is_https || !may_be_public_name(host)) return;
    fail(Status::Forbidden,
         "everyone knows the emulator's key, so serving the host name {} needs a --key of your own, or --https",
         quote(host));
}

/// The value of `name` in `type=master&ver=1.0&sig=...`.
std::string_view field(std::string_view authorization, std::string_view name) {
    for (const std::string_view part : split(authorization, '&')) {
        if (part.starts_with(name)) return part.substr(name.size());
    }
    return {};
}

bool may_be_addressed_by_rid(const Address& address) {
    return address.type(0) == "offers" || from_rid_text(address.name(0)).value_or("").size() == 4;
}

/// Caches the last date, which changes only once a second and costs more to parse than the signature costs to check.
std::optional<std::chrono::sys_seconds> time_of(std::string_view date) {
    thread_local std::string last_date;
    thread_local std::optional<std::chrono::sys_seconds> last_time;
    if (date != last_date) {
        last_time = parse_http_date(date);
        last_date = date;
    }
    return last_time;
}

void check_signature(const Service& service, const http::Request& request, const Address& address,
                     std::string_view signature) {
    const std::optional<std::string_view> own_date = request.headers.find("x-ms-date");
    const std::string_view date = own_date.value_or(request.headers["date"]);
    const auto text_for = [&](std::string_view type, std::string_view link) {
        const std::string lower_date = to_lower(date);
        return fmt::format("{}\n{}\n{}\n{}\n{}\n", to_lower(request.method), to_lower(type), link,
                           own_date ? lower_date : "", own_date ? "" : lower_date);
    };
    // For an operation on a container, one SDK signs the container as the resource, and the others a partition key.
    const bool is_operation = address.is_in_container() && address.type(2) == "operations";
    const std::size_t named_steps =
        is_operation ? 2 : address.steps() - (address.steps() > 0 && address.last_name().empty());
    const auto is_signed_as = [&](std::string_view type) {
        return service.key.has_signed(text_for(type, address.link(named_steps)), signature) ||
               (named_steps > 0 && may_be_addressed_by_rid(address) &&
                service.key.has_signed(text_for(type, to_lower(address.name(named_steps - 1))), signature));
    };
    if (is_operation ? !is_signed_as("colls") && !is_signed_as("partitionkey") : !is_signed_as(address.last_type())) {
        fail(Status::Unauthorized, "the signature is not that of the master key over {:?}",
             text_for(is_operation ? "partitionkey" : address.last_type(), address.link(named_steps)));
    }

    const auto sent = time_of(date);
    if (!sent) fail(Status::Unauthorized, "x-ms-date must be a date such as Tue, 01 Nov 1994 08:12:31 GMT");
    if (std::chrono::abs(service.now() - *sent) > max_clock_skew) {
        fail(Status::Forbidden, "the request is dated {}, more than {} minutes from the server's clock", date,
             max_clock_skew.count());
    }
}

/// The time `span` from now, as a token holds it.
std::int64_t milliseconds_after(const Service& service, std::chrono::seconds span) {
    return (service.now() + span).time_since_epoch().count();
}

std::string sign_terms(const Service& service, const engine::Resource& permission) {
    const Json& body = permission.body();
    const Json terms = Json::object({{"rid", body["_rid"]},
                                     {"mode", to_lower(body["permissionMode"].as_string())},
                                     {"resource", body["resource"]},
                                     {"key", body["resourcePartitionKey"]}});
    return service.key.sign(terms.text());
}

Permission read_token(const Service& service, std::string_view token) {
    const std::vector<std::string_view> parts = split(token, ';');
    const std::string claims = parts.size() == 2 ? from_base64(parts[1]).value_or("") : "";
    if (claims.size() <= terms_start + signature_size ||
        !service.key.has_signed(std::string(token_domain) + claims, parts[0])) {
        fail(Status::Unauthorized, "the resource token is damaged, or was made with another master key");
    }
    if (milliseconds_after(service, {}) >= bytes::load<std::int64_t>(claims.data())) {
        fail(Status::Forbidden, "the resource token has expired");
    }
    const auto permission = engine::Resource::find(service.account, claims.substr(terms_start + signature_size));
    if (!permission || sign_terms(service, *permission) != claims.substr(terms_start, signature_size)) {
        fail(Status::Forbidden, "the permission of the resource token has been deleted or changed");
    }
    return Permission::from_json(permission->body());
}

}  // namespace

Grant authenticate(const Service& service, const http::Request& request, const Address& address) {
    refuse_rebinding(service, request.headers["host"]);
    const std::string authorization = percent_decode(request.headers["authorization"]);
    const std::string_view type = field(authorization, "type=");
    if (type == "resource") return Grant(read_token(service, field(authorization, "sig=")));
    if (type == "aad" || type == "sas") {
        fail(Status::Unauthorized, "Orrery does not support {} tokens: use the master key or a resource token",
             type == "aad" ? "Microsoft Entra ID" : "SAS");
    }
    if (type != "master") {
        fail(Status::Unauthorized, "the authorization header must hold a master-key signature or a resource token");
    }
    check_signature(service, request, address, field(authorization, "sig="));
    return Grant::of_master_key();
}

std::string make_resource_token(const Service& service, const engine::Resource& permission,
                                std::chrono::seconds lifetime) {
    std::string claims;
    bytes::append(claims, milliseconds_after(service, lifetime));
    bytes::append(claims, support::random_bits());
    claims += sign_terms(service, permission) + permission.locator();
    return fmt::format("type=resource&ver=1&sig={};{};", service.key.sign(std::string(token_domain) + claims),
                       to_base64(claims));
}

}  // namespace orrery::rest
