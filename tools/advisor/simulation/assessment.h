#pragma once

// The facts about one candidate key, at the expected size.

#include <string>
#include <vector>

#include "tools/advisor/reads.h"

namespace orrery::advisor {

/// The items under one key prefix.
struct Holding {
    std::string prefix;  ///< Such as `["Contoso","u1"]`, with `…` for a value whose text was not kept.
    std::int64_t bytes = 0;
    std::size_t sample_items = 0;
    std::size_t partitions = 0;  ///< Physical.
};

struct Level {
    std::string path;
    std::size_t values = 0;    ///< In the sample.
    std::size_t prefixes = 0;  ///< Different combinations of this level and those before it, in the sample.
    double skew = 0;           ///< The most items that such a prefix has, over the average.
    std::size_t lacking = 0;   ///< Sample items without a value for this level.
    Holding largest{};
};

/// What becomes of a unique key, or of the id.
struct Uniqueness {
    std::vector<std::string> paths;
    std::size_t refused = 0;  ///< Sample items that repeat the values of another in their logical partition.
    std::vector<std::pair<std::string, std::string>> examples{};  ///< The ids of some, each with that of the other.
    std::size_t admitted = 0;                                     ///< Those whose repeats are all in other ones.
};

struct Writes {
    std::vector<double> partition_shares;  ///< Over the container's life.
    double busiest_share = 0;              ///< At one time.
    /// That of the busiest value of the first level, which more throughput cannot divide.
    double first_level_share = 0;
    bool follow_time = false;  ///< Whether that value is whichever is the newest.
};

struct Assessment {
    const Holding& largest_logical_partition() const { return levels.back().largest; }
    double busiest_read_share() const;

    Key key;
    std::vector<Level> levels{};
    std::size_t lacking = 0;          ///< Sample items without a value for some level.
    std::size_t spanning_count = 0;   ///< Prefixes that lie on several physical partitions.
    std::vector<Holding> spanning{};  ///< The largest of them.
    std::vector<std::int64_t> partition_sizes{};
    Reads reads{};
    Writes writes{};
    Uniqueness ids{};
    std::vector<Uniqueness> unique_keys{};
};

/// The RU/s at which a partition that takes `share` of the load reaches its limit.
double ceiling_for(double share);

/// Throws Error{BadRequest} if no item has a value for some property of `key`.
Assessment assess(const Key& key, const Demand& demand, const Projection& projection);

}  // namespace orrery::advisor
