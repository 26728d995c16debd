#include "tools/server/explorer/explorer.h"

#include <algorithm>

#include "core/json/checks.h"
#include "tools/server/explorer/api/endpoints.h"
#include "tools/server/explorer/assets.h"
#include "tools/server/explorer/guard.h"
#include "tools/server/rest/protocol/text.h"

namespace orrery::explorer {
namespace {

constexpr std::string_view root = "/_explorer";

/// A browser asks for HTML and signs nothing, and no SDK does both.
bool is_visit_to_root(const http::Request& request) {
    return request.target == "/" && request.method == "GET" && !request.headers.find("authorization") &&
           request.headers["accept"].find("text/html") != std::string_view::npos;
}

http::Response typed_response(std::string_view type, std::string_view content) {
    http::Response response{.body = std::string(content)};
    response.headers.add("Content-Type", fmt::format("{}; charset=utf-8", type));
    return response;
}

http::Response serve_asset(const http::Request& request, std::string_view name) {
    const auto asset = std::ranges::find(assets(), name, &Asset::name);
    if (asset == assets().end()) fail(Status::NotFound, "the explorer has nothing at {}", quote(request.target));
    const std::string_view type = name.ends_with(".js")    ? "text/javascript"
                                  : name.ends_with(".css") ? "text/css"
                                  : name.ends_with(".svg") ? "image/svg+xml"
                                                           : "text/html";
    const bool is_known = request.headers["if-none-match"] == asset->etag;
    http::Response response = is_known ? http::Response{.status = 304} : typed_response(type, asset->content);
    response.headers.add("ETag", asset->etag);
    response.headers.add("Cache-Control", "no-cache");
    return response;
}

/// The server cannot give a key that its user chose: it only tells whether it has the one that everybody knows.
http::Response serve_published_key(bool is_published) {
    return {.body = Json::object({{"key", is_published ? Json(rest::well_known_key) : Json(nullptr)}}).text()};
}

}  // namespace

Explorer::Explorer(const rest::Gateway& gateway, bool is_loopback)
    : gateway_(gateway), is_loopback_(is_loopback), state_(std::make_unique<State>(gateway.service())) {}

Explorer::~Explorer() = default;

bool Explorer::owns(const http::Request& request) {
    const std::string_view target = request.target;
    return target.starts_with(root) ? target.size() == root.size() || target[root.size()] == '/'
                                    : is_visit_to_root(request);
}

http::Response Explorer::operator()(const http::Request& request) const {
    if (owns(request)) {
        http::Response response = answer(request);
        add_page_policy(response);
        return response;
    }
    const auto start = std::chrono::steady_clock::now();
    http::Response response = gateway_(request);
    state_->recorder.add(request, response, std::chrono::steady_clock::now() - start);
    return response;
}

http::Response Explorer::answer(const http::Request& request) const try {
    const rest::Options& options = state_->service.options;
    check_sender(request, {.is_loopback = is_loopback_, .is_https = options.is_https});

    std::string_view name = request.target;
    name = name.substr(0, name.find('?'));
    name.remove_prefix(std::min(name.size(), root.size() + 1));
    if (name.starts_with("api/")) return call_endpoint(*state_, request, name.substr(4));
    if (name.starts_with("rest/")) {
        // The page's own use of the REST API comes this way, so that it is guarded and does not count as traffic.
        // The path is escaped once more as a whole, or a browser would resolve names such as `..` in it.
        return gateway_({request.method, rest::percent_decode(name.substr(4)), request.headers, request.body});
    }

    if (request.method != "GET" && request.method != "HEAD") return http::error_response(405, "this can only be read");
    if (name.empty()) {
        http::Response response{.status = 302};
        response.headers.add("Location", page_path);
        return response;
    }
    if (name == "published-key") return serve_published_key(state_->service.has_well_known_key);
    if (name.starts_with("report/")) {
        http::Response response = typed_response("text/html", state_->reports.take(name.substr(7)));
        add_report_policy(response);
        return response;
    }
    return serve_asset(request, name);
} catch (const Error& error) {
    return {.status = static_cast<int>(error.status()), .body = error_json(error).text()};
}

}  // namespace orrery::explorer
