#pragma once

// The Cosmos DB REST API as a function from request to response. docs/rest-api.md describes what it answers.

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include "orrery/account.h"
#include "tools/server/http/message.h"
#include "tools/server/rest/master_key.h"

namespace orrery::rest {

/// The key that Microsoft publishes for its emulator. It keeps nobody out.
inline constexpr std::string_view well_known_key =
    "C2y6yDjf5/R+ob0N8A7Cgv30VRDJIWEHLM+4QDU5DE2nQ9nDuVTqobD4b8mGGyPMbIZnqyMsEcaGQy67XIw/Jw==";

struct Options {
    MasterKey master_key{well_known_key};
    bool is_https = false;  ///< For the endpoint that the account document advertises.

    /// The file to which each query is appended; empty for none.
    std::string query_log{};
    bool fail_on_fan_out = false;
    /// For one page of a query.
    std::chrono::milliseconds query_time_limit = std::chrono::seconds(30);

    /// The `orrery` member of a container that is created without one: size limits and throttling.
    Json container_settings{};
};

struct Service;

/// Everything that outlasts a request is in the account's store, so several gateways may serve one store.
class Gateway {
public:
    /// Throws Error{BadRequest} for a query log that cannot be opened.
    Gateway(Account account, Options options);
    ~Gateway();

    /// Safe to call from several threads. An orrery::Error becomes the service's error response.
    http::Response operator()(const http::Request& request) const;

private:
    std::unique_ptr<Service> service_;
};

}  // namespace orrery::rest
