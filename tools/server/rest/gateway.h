#pragma once

// The Cosmos DB REST API as a function from request to response. docs/rest-api.md describes what it answers.

#include <memory>

#include "orrery/account.h"
#include "tools/server/http/message.h"
#include "tools/server/rest/service/options.h"

namespace orrery::rest {

struct Service;

/// Everything that outlasts a request is in the account's store, so several gateways may serve one store.
class Gateway {
public:
    /// Throws Error{BadRequest} for a query log that cannot be opened.
    Gateway(Account account, Options options);
    ~Gateway();

    /// Safe to call from several threads. An orrery::Error becomes the service's error response.
    http::Response operator()(const http::Request& request) const;

    /// For endpoints beside the REST API that go by its key and its options.
    Service& service() const { return *service_; }

private:
    std::unique_ptr<Service> service_;
};

}  // namespace orrery::rest
