#pragma once

// Made-up events of a multi-tenant application, for the demo and the benchmarks. One is about 400 bytes of JSON:
//
//     {"id": "event-7", "TenantId": "tenant-12", "UserId": "user-40", "SessionId": "5f0c9a3be1d27704",
//      "receipt": "R-9E3779B97F4A7C15", "type": "purchase", "amount": 129.95, "quantity": 2,
//      "timestamp": "2025-01-01T00:02:20Z", "page": "/products/4711",
//      "device": {"os": "Linux", "browser": "Firefox", "mobile": false},
//      "location": {"country": "NO", "city": "Oslo"}, "tags": ["sale", "gift"], "note": "..."}
//
// `id` and `receipt` are unique. Tenants are skewed as in Zipf's law: of 1,000, tenant-1 has a tenth of all events and
// tenant-12 about 1.2%. Larger tenants have more users, and a user has up to eight sessions.

#include <cstddef>
#include <cstdint>
#include <string>

namespace orrery::samples {

struct EventOptions {
    std::uint64_t seed = 1;
    std::size_t tenants = 1000;
};

/// An event, and what it takes to read it back from a container keyed by /TenantId, /UserId, /SessionId.
struct Event {
    std::string id;
    std::string tenant_id;
    std::string user_id;
    std::string session_id;
    std::string json;  ///< The whole event, on one line.
};

/// The event at `index`, counting from 0. It depends on the arguments alone.
Event make_event(std::uint64_t index, const EventOptions& options = {});

}  // namespace orrery::samples
