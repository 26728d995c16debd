#pragma once

#include <chrono>
#include <stop_token>

#include "orrery/query.h"

namespace orrery::executor {

/// What may end a query early. Its time starts when this is made. Safe to share between threads.
class Interrupts {
public:
    explicit Interrupts(const QueryOptions& options) : stop_(options.stop), time_limit_(options.time_limit) {}

    /// Throws if the query has been cancelled, or has used up this share of its time.
    void check(double share = 1) const;
    bool has_used(double share) const;

    const std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();

private:
    std::stop_token stop_;
    std::chrono::milliseconds time_limit_;
};

}  // namespace orrery::executor
