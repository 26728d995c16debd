#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <string_view>
#include <unordered_map>

namespace orrery::planner {
struct Plan;
}

namespace orrery::engine {

using PlanPtr = std::shared_ptr<const planner::Plan>;

/// The most recently used plans, by their query text. Safe to share between threads.
class PlanCache {
public:
    static constexpr std::size_t max_plans = 1024;
    /// The limit on the total bytes of cached query text. A plan takes some tens of times the memory of its text.
    static constexpr std::size_t max_text_size = std::size_t{1} << 20;

    /// Returns the cached plan for `sql`, or makes and caches one. Throws what `make_plan` throws.
    PlanPtr plan_for(std::string_view sql);

private:
    std::mutex mutex_;
    std::list<PlanPtr> by_recency_;
    std::unordered_map<std::string_view, std::list<PlanPtr>::iterator> by_text_;
    std::size_t text_size_ = 0;
};

}  // namespace orrery::engine
