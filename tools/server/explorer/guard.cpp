#include "tools/server/explorer/guard.h"

#include <arpa/inet.h>

#include "core/json/checks.h"
#include "tools/server/rest/protocol/text.h"

namespace orrery::explorer {
namespace {

constexpr std::string_view policy_header = "Content-Security-Policy";

/// Any port will do, because a tunnel or a container may map it.
bool names_this_machine(std::string_view host) {
    if (const std::size_t colon = host.rfind(':'); colon != host.npos && rest::is_digits(host.substr(colon + 1)))
        host = host.substr(0, colon);
    const std::string name = rest::to_lower(host);
    in_addr address{};
    return inet_pton(AF_INET, name.c_str(), &address) == 1 ? name.starts_with("127.")
                                                           : name == "localhost" || name == "[::1]";
}

/// A proxy may add TLS to a plain server, so HTTPS on the same host is always its own.
bool is_own_origin(std::string_view origin, std::string_view host, Site site) {
    const auto has_scheme = [&](std::string_view scheme) {
        return http::equal_ignoring_case(origin, fmt::format("{}://{}", scheme, host));
    };
    return has_scheme("https") || (!site.is_https && has_scheme("http"));
}

/// A browser sends no `Origin` when it loads a script or a frame. Following a link from elsewhere is allowed.
bool is_loaded_by_another_site(const http::Headers& headers) {
    const std::string_view relation = headers["sec-fetch-site"];
    return (relation == "cross-site" || relation == "same-site") && headers["sec-fetch-dest"] != "document";
}

}  // namespace

void check_sender(const http::Request& request, Site site) {
    const std::string_view host = request.headers["host"];
    if (site.is_loopback && !names_this_machine(host))
        fail(Status::Forbidden, "on loopback, the explorer answers only to localhost, 127.0.0.1 and [::1]");
    const std::optional<std::string_view> origin = request.headers.find("origin");
    if ((origin && !is_own_origin(*origin, host, site)) || is_loaded_by_another_site(request.headers))
        fail(Status::Forbidden, "the explorer does not answer pages of another origin");
}

void add_page_policy(http::Response& response) {
    static constexpr std::pair<std::string_view, std::string_view> policy[] = {
        {policy_header,
         "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
         "frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
         "require-trusted-types-for 'script'; trusted-types 'none'"},
        {"Cache-Control", "no-store"},
        {"Cross-Origin-Opener-Policy", "same-origin"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Referrer-Policy", "same-origin"},
        {"X-Content-Type-Options", "nosniff"},
    };
    for (const auto& [name, value] : policy) {
        if (!response.headers.find(name)) response.headers.add(name, value);
    }
}

void add_report_policy(http::Response& response) {
    response.headers.set(policy_header,
                         "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'");
}

}  // namespace orrery::explorer
