#include "executor/batch/workspace.h"

#include <mutex>
#include <utility>

#include "core/support/worker_pool.h"

namespace orrery::executor {
namespace {

/// Keeps a few arenas between queries, since touching fresh memory would take a short query longer than its work.
class ArenaPool {
public:
    std::unique_ptr<json::Arena> take() {
        const std::scoped_lock lock(mutex_);
        if (idle_.empty()) return std::make_unique<json::Arena>();
        std::unique_ptr<json::Arena> arena = std::move(idle_.back());
        idle_.pop_back();
        return arena;
    }

    void give_back(std::unique_ptr<json::Arena> arena) {
        arena->trim(max_kept_bytes);
        const std::scoped_lock lock(mutex_);
        if (idle_.size() < 2 * support::core_count()) idle_.push_back(std::move(arena));
    }

private:
    static constexpr std::size_t max_kept_bytes = std::size_t{3} << 20;

    std::mutex mutex_;
    std::vector<std::unique_ptr<json::Arena>> idle_;
};

/// It is never destroyed, so that a query may run while the program exits.
ArenaPool& arena_pool() {
    static auto* const pool = new ArenaPool;
    return *pool;
}

}  // namespace

Workspace::Workspace(Execution& shared)
    : owned_arena_(arena_pool().take()),
      execution(shared),
      arena(*owned_arena_),
      calls(arena, shared.clock, [this] { tick(); }) {
    arena.set_limit(shared.memory.without_spilling());
}

Workspace::~Workspace() {
    arena_pool().give_back(std::move(owned_arena_));
}

OperatorNumber Workspace::switch_to(OperatorNumber number) {
    const auto now = std::chrono::steady_clock::now();
    if (timed_ != unnumbered)
        execution.profile[timed_].nanoseconds += std::chrono::nanoseconds(now - timed_since_).count();
    timed_since_ = now;
    return std::exchange(timed_, number);
}

}  // namespace orrery::executor
