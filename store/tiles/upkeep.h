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
#include <vector>

#include "orrery/item_store.h"
#include "store/format/container_description.h"
#include "store/tiles/checksum_cache.h"

namespace orrery::store::tiles {

struct TileSpan;

/// Keeps tiles current, on a thread of its own that starts when there is first something to do. While writers are busy
/// it folds overrides into deltas, taking a small share of their time. Once they are quiet it rebuilds those tiles.
/// Nothing depends on it for correctness. Safe to call from several threads.
class Upkeep {
public:
    /// `store` must outlive it.
    explicit Upkeep(ItemStore& store) : store_(store) {}
    /// Folds in what this process wrote and rebuilds the damaged and outdated tiles that it met, so that short-lived
    /// processes leave tidy tiles too. It does not wait for another writer.
    ~Upkeep();

    /// Takes the keys of tiles that were given overrides.
    void note_written(ContainerNumber container, std::span<const std::string> tiles);
    /// Takes the key of a tile that has overrides or a delta.
    void note_read(ContainerNumber container, std::string_view tile);
    /// Takes the key of a tile that lacks a search index which its container's policy declares.
    void note_outdated(ContainerNumber container, std::string_view tile);
    /// Takes the key of a tile that is damaged or in another format. Queries pass it over until it has been rebuilt.
    void note_damaged(ContainerNumber container, std::string_view tile);
    bool is_damaged(std::string_view tile);
    const ChecksumCache& checksums() const { return checksums_; }

    /// Checks every tile of the account, and rebuilds the damaged ones before it returns.
    void repair_all();

    /// Brings the container's tiles in line with its indexing policy before it returns. Others may write meanwhile.
    void apply_policy(ContainerNumber container);

private:
    using Clock = std::chrono::steady_clock;
    using TileKeys = std::map<ContainerNumber, std::set<std::string>>;

    /// What to do to a tile. Each task also rebuilds a tile that is damaged, or of another format or policy.
    enum class Task : std::uint8_t { Fold, Rebuild, ApplyPolicy };

    void add(ContainerNumber container, std::span<const std::string> tiles);
    void forget_damage(std::span<const std::string> tiles);
    void run(const std::stop_token& stop);
    /// Takes tiles out of `tiles` until `is_interrupted`, and does the task for those that need it.
    void work(TileKeys& tiles, Task task, const std::stop_token& stop, const std::function<bool()>& is_interrupted);
    /// Returns false if it was stopped while another writer had the store.
    bool work(ContainerNumber container, std::span<const std::string> tiles, Task task, const std::stop_token& stop);
    std::vector<TileSpan> select(const StoreSnapshot& snapshot, const ContainerDescription& container,
                                 std::span<const std::string> tiles, Task task);

    ItemStore& store_;
    const ChecksumCache checksums_;
    std::atomic<bool> has_met_damage_ = false;
    std::mutex mutex_;
    std::condition_variable_any has_work_;
    TileKeys pending_;
    std::set<std::string, std::less<>> damaged_;
    bool works_at_close_ = false;
    std::atomic<Clock::time_point> last_write_;
    std::jthread thread_;
};

}  // namespace orrery::store::tiles
