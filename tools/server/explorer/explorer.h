#pragma once

// The data explorer: a page under /_explorer/, and the endpoints that it calls.

#include <memory>
#include <string_view>

#include "tools/server/http/message.h"
#include "tools/server/rest/gateway.h"

namespace orrery::explorer {

inline constexpr std::string_view page_path = "/_explorer/index.html";

struct State;

/// Stands in front of the REST API. It answers the page's requests, and passes on and remembers all others.
class Explorer {
public:
    /// `gateway` is borrowed. `is_loopback` is whether only this machine can connect.
    Explorer(const rest::Gateway& gateway, bool is_loopback);
    ~Explorer();

    /// Whether the request is the page's, and not an application's.
    static bool owns(const http::Request& request);

    /// Safe to call from several threads.
    http::Response operator()(const http::Request& request) const;

private:
    http::Response answer(const http::Request& request) const;

    const rest::Gateway& gateway_;
    bool is_loopback_;
    std::unique_ptr<State> state_;
};

}  // namespace orrery::explorer
