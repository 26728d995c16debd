#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <thread>

#include "orrery/item_store.h"
#include "store/format/key_layout.h"

namespace orrery::store::tiles {

/// Folds overrides into their tiles on a thread of its own, which starts when there is first something to do and works
/// mostly while writers are quiet. Nothing depends on it for correctness. Safe to call from several threads.
class Upkeep {
public:
    /// `store` must outlive it.
    explicit Upkeep(ItemStore& store) : store_(store) {}
    /// Folds in what this process wrote, where that has piled up, so that short-lived writers leave tidy tiles too.
    ~Upkeep();

    /// The overrides that make a tile worth rebuilding while writers are quiet. Reading one costs about as much as
    /// scanning a whole column, and a rebuild as much as some thousands of scans.
    static constexpr std::size_t min_overrides_when_quiet = 3;

    /// Each takes the keys of tiles that have overrides, or that are in an old format.
    void note_written(ContainerNumber container, std::span<const std::string> tiles);
    void note_read(ContainerNumber container, std::string_view tile);

    /// Brings the container's tiles in line with its indexing policy before it returns. Others may write meanwhile.
    void apply_policy(ContainerNumber container);

private:
    using Clock = std::chrono::steady_clock;
    using TileKeys = std::map<ContainerNumber, std::set<std::string>>;

    void add(ContainerNumber container, std::span<const std::string> tiles);
    void run(const std::stop_token& stop);
    /// Takes tiles out of `tiles` until `is_interrupted`, and rebuilds those that have `min_overrides` or are outdated.
    void fold(TileKeys& tiles, std::size_t min_overrides, const std::function<bool()>& is_interrupted);
    void fold(ContainerNumber container, std::span<const std::string> tiles, std::size_t min_overrides);

    ItemStore& store_;
    std::mutex mutex_;
    std::condition_variable_any has_work_;
    TileKeys pending_;
    bool has_written_ = false;
    std::atomic<Clock::time_point> last_write_;
    std::jthread thread_;
};

}  // namespace orrery::store::tiles
