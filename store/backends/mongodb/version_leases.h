#pragma once

// Every operation on a container first reads the container's version from the catalogue. That would double the cost of
// a point read, and send every request to the one shard that has the catalogue. So a process goes on using a version
// for a short lease, and whoever changes one waits for all leases to run out before it reports success.

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace orrery::store::mongodb {

/// Safe to share between threads.
class VersionLeases {
public:
    using Value = std::optional<std::string>;

    /// The catalogue's entry at `key`: one that is on lease, or else what `read` gives. An absent one is never leased.
    Value get(std::string_view key, const std::function<Value()>& read);

    /// Returns once no process uses a version that it had read before the call.
    static void outwait();

private:
    struct Lease {
        std::string value;
        std::chrono::steady_clock::time_point end;
    };

    std::mutex mutex_;
    std::map<std::string, Lease, std::less<>> leases_;
};

}  // namespace orrery::store::mongodb
