#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <vector>

#include "core/json/arena.h"

namespace orrery::functions {

/// The time as one query sees it.
struct QueryClock {
    std::function<std::chrono::system_clock::time_point()> now;
    std::chrono::system_clock::time_point started;  ///< What the ...Static functions return.
};

/// Throws if the query is to stop. Work that can grow faster than its arguments calls it at each step.
using Tick = std::function<void()>;

/// A loop that calls a function for many rows calls the Tick once in this many.
inline constexpr std::size_t rows_per_tick = 32;

/// What a function needs besides its arguments. One per thread per query; constructing it allocates nothing.
/// The arena and the clock must outlive it.
class CallContext {
public:
    CallContext(
        json::Arena& arena, const QueryClock& clock, Tick tick = [] {})
        : arena_(&arena), clock_(&clock), tick_(std::move(tick)) {}
    CallContext(json::Arena&, QueryClock&&) = delete;

    json::Arena& arena() { return *arena_; }
    const QueryClock& clock() const { return *clock_; }
    void tick() const { tick_(); }

    /// This context's one `Cache`, made on first use. It must not point into the arena, which is rewound between rows.
    template <typename Cache>
    Cache& cache() {
        for (const Slot& slot : caches_) {
            if (slot.type == &type_tag<Cache>) return *static_cast<Cache*>(slot.cache.get());
        }
        const auto made = std::make_shared<Cache>();
        caches_.push_back({&type_tag<Cache>, made});
        return *made;
    }

private:
    template <typename Cache>
    static inline char type_tag = 0;

    struct Slot {
        const char* type;
        std::shared_ptr<void> cache;
    };

    json::Arena* arena_;
    const QueryClock* clock_;
    Tick tick_;
    std::vector<Slot> caches_;
};

}  // namespace orrery::functions
