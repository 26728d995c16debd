#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "orrery/json.h"

namespace orrery::explorer {

/// The items under one key or key prefix.
struct Group {
    std::string effective_key{};
    PartitionKey key{};  ///< With `{}` for a missing value.
    std::uint64_t items = 0;
    std::uint64_t bytes = 0;
};

/// Finds the largest groups of one level of the key, in bounded memory. The rankings of neighbouring ranges add up to
/// exactly that of the whole, even where a group spans them.
class Ranking {
public:
    explicit Ranking(std::size_t limit) : limit_(limit) {}

    /// Groups come in order of effective key. One that has the key of the last is a further part of it.
    void add(const Group& group);
    /// Adds the ranking of the range that follows, whose limit must be no lower.
    void add(const Ranking& next);

    /// The number of groups, ranked or not.
    std::uint64_t count() const { return count_; }
    /// By bytes, largest first.
    std::vector<Group> largest() const;

private:
    void rank(const Group& group);

    std::size_t limit_;
    std::uint64_t count_ = 0;
    /// The first and the last group may go on in another range, so they are kept whatever their size. `first_` is set
    /// once there are two groups.
    Group first_;
    Group last_;
    std::vector<Group> between_;  ///< A heap with the smallest on top.
};

}  // namespace orrery::explorer
