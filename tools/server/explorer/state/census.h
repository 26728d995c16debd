#pragma once

// Counts what lies under each key and in each physical partition, by reading the items. It has no request charge.

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "tools/server/explorer/state/ranking.h"
#include "tools/server/rest/service/container_cache.h"

namespace orrery::explorer {

/// What a range of keys holds.
struct Tally {
    /// A tally ranks this many groups of the first level, and fewer of the others.
    static constexpr std::size_t first_level_limit = 50;

    explicit Tally(std::size_t level_count);
    /// Adds the tally of the range that follows.
    void add(const Tally& next);

    std::uint64_t items = 0;
    std::uint64_t bytes = 0;
    std::vector<Ranking> levels;
};

/// Calls `take` for each key prefix of `depth` values that has items in `range`, in order of effective key.
void for_each_group(const rest::Target& target, const partition::Range& range, std::size_t depth,
                    const std::function<void(const Group&)>& take);

/// Keeps the tallies of the last few containers, and reads again only the physical partitions that may have changed.
/// Safe to share between threads.
class Census {
public:
    using Tallies = std::vector<std::shared_ptr<const Tally>>;

    /// A tally for each of the target's physical partitions.
    Tallies take(const rest::Target& target);

private:
    struct Counted {
        std::optional<std::uint64_t> version;
        std::shared_ptr<const Tally> tally;
    };
    struct Known {
        std::string rid;
        std::mutex mutex;  ///< Held while counting, so that two pages do not both read the items.
        std::map<partition::PartitionId, Counted> partitions;
    };

    std::shared_ptr<Known> find(const std::string& rid);

    std::mutex mutex_;
    std::list<std::shared_ptr<Known>> containers_;  ///< The most recently used comes first.
};

/// The tally of the whole container.
Tally sum(const rest::Target& target, const Census::Tallies& tallies);

}  // namespace orrery::explorer
