#include "store/backends/mongodb/version_leases.h"

#include <thread>

namespace orrery::store::mongodb {
namespace {

using namespace std::chrono_literals;

/// All processes must agree on this, so it is part of the stored format.
constexpr auto lease_length = 100ms;
/// This allows for clocks that run at different rates. They need not show the same time.
constexpr auto margin = 5ms;

}  // namespace

VersionLeases::Value VersionLeases::get(std::string_view key, const std::function<Value()>& read) {
    const auto start = std::chrono::steady_clock::now();
    std::unique_lock lock(mutex_);
    if (const auto lease = leases_.find(key); lease != leases_.end()) {
        if (start < lease->second.end) return lease->second.value;
        leases_.erase(lease);
    }
    lock.unlock();
    Value value = read();
    lock.lock();
    if (value) leases_.insert_or_assign(std::string(key), Lease{*value, start + lease_length});
    return value;
}

void VersionLeases::wait_for_expiry() {
    std::this_thread::sleep_for(lease_length + margin);
}

}  // namespace orrery::store::mongodb
