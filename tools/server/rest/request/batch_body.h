#pragma once

// The bodies of a batch or a bulk request and of its answer. They are JSON, or HybridRow for the .NET SDK.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tools/server/rest/request/call.h"

namespace orrery::rest {

struct RequestedOperation {
    BatchOperation operation{};
    Json key{};  ///< The operation's own partition key, if it gives one.
    std::string if_none_match{};
    bool wants_item = true;  ///< Whether the result of a write holds the item.
};

struct OperationResult {
    int status = 200;
    double request_charge = 0;
    std::string etag{};
    std::string item{};  ///< JSON text.
    std::optional<Error> failure{};
};

/// Throws Error{BadRequest} unless the body is a list of well-formed operations, no more than a request may have.
std::vector<RequestedOperation> read_operations(const Call& call);
/// The answer has the format of the request's body.
http::Response results_response(const Call& call, int status, std::span<const OperationResult> results);

}  // namespace orrery::rest
