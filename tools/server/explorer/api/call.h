#pragma once

// JavaScript rounds large integers, so the page never parses a user's JSON. Items, keys, rows and the values of
// parameters travel in both directions as strings that hold JSON text.

#include <optional>
#include <string>
#include <string_view>

#include "tools/server/explorer/state/state.h"
#include "tools/server/rest/request/call.h"

namespace orrery::explorer {

/// An authenticated request to an endpoint. The first line of its body is an object of arguments, and the rest is its
/// payload. Reading an argument throws Error{BadRequest} if it has the wrong type.
struct Call {
    /// These give an empty string, false and `otherwise` for an argument that is missing.
    std::string text(std::string_view name) const;
    bool flag(std::string_view name) const;
    std::uint64_t number(std::string_view name, std::uint64_t otherwise, std::uint64_t most = INT64_MAX) const;

    /// The container that the arguments `database` and `container` name.
    rest::Target target() const;
    /// The key or key prefix in the argument `key`; empty without one.
    PartitionKey key(const rest::Target& target) const;

    State& state;
    const rest::Call& request;
    Json arguments;
    std::string_view payload;
};

}  // namespace orrery::explorer
