#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "orrery/account.h"
#include "orrery/item_store.h"
#include "store/format/container_description.h"
#include "store/format/stored_item.h"

namespace orrery::store {

class ItemWriter;
namespace tiles {
class Upkeep;
}

Seconds to_seconds(std::chrono::system_clock::time_point time);

/// The way to one container in a store, which must outlive it. Safe to share between threads.
class ContainerStore {
public:
    using Description = std::shared_ptr<const ContainerDescription>;
    using WriteBody = std::function<void(ItemWriter&)>;
    /// Gives the writer for the logical partition that a key lies in. Partitions must be asked for in ascending order.
    using WriterFor = std::function<ItemWriter&(std::string_view key)>;
    using WideBody = std::function<void(const WriterFor&)>;

    /// `upkeep`, if there is one, hears of the tiles that writes override.
    ContainerStore(ItemStore& store, Clock clock, ContainerNumber number, std::string id,
                   tiles::Upkeep* upkeep = nullptr);

    ItemStore& store() const { return store_; }
    const std::string& id() const { return id_; }
    Seconds now() const { return to_seconds(clock_()); }

    /// The container as `snapshot` sees it, for one small read at most. Throws Error{NotFound} once it is dropped.
    Description describe(const StoreSnapshot& snapshot) const;
    Description describe() const { return describe(*store_.latest()); }

    /// Runs `body` in one transaction on the logical partition with this partition prefix. With global transactions
    /// the prefix may be empty, for the whole container; without, `body` may run more than once. Purges a little
    /// beforehand, and afterwards splits the physical partitions that have outgrown their limit.
    void write(std::string_view partition_prefix, const WriteBody& body) const;

    /// `write` on several logical partitions at once, for a store without global transactions. The prefixes ascend.
    void write_across(std::span<const std::string> partition_prefixes, const WideBody& body) const;

    /// Erases every expired item, and the history that is past its retention. Returns the number of items.
    std::uint64_t purge() const;

    /// Brings the expiry of every item in line with the container's time to live, a few items at a time.
    void renew_expiries() const;

private:
    /// `write` without purging and splitting. Returns the physical partitions that may have outgrown their limit.
    std::vector<partition::PartitionId> transact(std::string_view partition_prefix, const WriteBody& body) const;
    std::vector<partition::PartitionId> transact_across(std::span<const std::string> partition_prefixes,
                                                        const WideBody& body) const;

    void purge_before_write() const;
    void split_after_write(std::span<const partition::PartitionId> overgrown) const;

    struct Purged {
        std::uint64_t items;
        bool found_any;
    };
    Purged purge_some(std::size_t limit) const;
    /// Counts the keys for which `step` is true, in as few transactions as the store allows.
    std::uint64_t write_each(std::vector<std::string> keys,
                             const std::function<bool(ItemWriter&, std::string_view key)>& step) const;

    ItemStore& store_;
    Clock clock_;
    ContainerNumber number_;
    std::string id_;
    tiles::Upkeep* upkeep_;

    mutable std::atomic<Seconds> all_purged_at_ = never;  ///< When a write last found nothing to purge.

    mutable std::mutex mutex_;
    mutable Description known_;
    mutable CommitPosition known_at_ = 0;  ///< A stable position at which `known_` was current.
};

}  // namespace orrery::store
