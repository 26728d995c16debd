#pragma once

// Every operation on a container first reads the container's version from the catalogue. That would double the cost of
// a point read, and send every request to the one shard that holds the catalogue. So a process caches a version for a
// short lease, and a process that changes one waits for all leases to expire before it reports success.

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace orrery::store::mongodb {

/// A cache of containers' version entries. It is safe to share between threads.
class VersionLeases {
public:
    using Value = std::optional<std::string>;

    /// Returns the cached entry at `key` while its lease lasts, and otherwise calls `read`. Absence is never cached.
    Value get(std::string_view key, const std::function<Value()>& read);

    /// Waits until every version that any process cached before this call has expired.
    static void wait_for_expiry();

private:
    struct Lease {
        std::string value;
        std::chrono::steady_clock::time_point end;
    };

    std::mutex mutex_;
    std::map<std::string, Lease, std::less<>> leases_;
};

}  // namespace orrery::store::mongodb
