#include "engine/plan_cache.h"

#include "planner/planner.h"

namespace orrery::engine {

PlanPtr PlanCache::plan_for(std::string_view sql) {
    std::unique_lock lock(mutex_);
    if (const auto known = by_text_.find(sql); known != by_text_.end()) {
        by_recency_.splice(by_recency_.begin(), by_recency_, known->second);
        return by_recency_.front();
    }
    lock.unlock();
    PlanPtr plan = planner::make_plan(sql);
    lock.lock();
    if (by_text_.contains(sql)) return plan;

    by_recency_.push_front(plan);
    by_text_.emplace(plan->sql, by_recency_.begin());
    for (text_size_ += sql.size(); by_text_.size() > max_plans || text_size_ > max_text_size; by_recency_.pop_back()) {
        text_size_ -= by_recency_.back()->sql.size();
        by_text_.erase(by_recency_.back()->sql);
    }
    return plan;
}

}  // namespace orrery::engine
