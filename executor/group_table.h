#pragma once

#include <span>
#include <string>
#include <vector>

#include "executor/evaluator.h"
#include "executor/key_index.h"

namespace orrery::executor {

/// The groups of a GROUP BY, numbered from 0, each with its key and its running aggregates. For one thread.
class GroupTable {
public:
    GroupTable(const planner::Grouping& grouping, support::MemoryBudget& budget);

    /// Adds the evaluator's current row to its group.
    void add_row(Evaluator& evaluator);
    /// Adds the rows of another table of the same grouping.
    void merge(const GroupTable& other);

    /// The group with these key values, made if it is new.
    std::size_t group_of(std::span<const json::Value> key);
    /// Adds a value to one aggregate of one group.
    void accumulate(std::size_t group, std::size_t aggregate, json::Value value);
    functions::Accumulator& accumulator(std::size_t group, std::size_t aggregate) {
        return accumulators_[group * grouping_.aggregates.size() + aggregate];
    }

    std::size_t size() const { return grouping_.keys.empty() ? 1 : index_.size(); }
    /// Bytes that order the groups by their keys.
    std::string_view sort_key(std::size_t group) const { return grouping_.keys.empty() ? "" : index_.key(group); }
    /// Sets the grouping's variables to the group's key and results.
    void bind(std::size_t group, Evaluator& evaluator) const;

private:
    void open_group(std::span<const json::Value> key);

    const planner::Grouping& grouping_;
    support::MemoryClaim claim_;
    KeyIndex index_{claim_};
    json::Arena key_contents_;
    std::vector<json::Value> keys_;                     ///< Group by group.
    std::vector<functions::Accumulator> accumulators_;  ///< Group by group.

    std::vector<json::Value> row_key_;
    std::string row_sort_key_;
    std::size_t latest_group_ = 0;
    bool repeats_groups_ = false;  ///< The last two rows were in one group, so the next is likely to be too.
};

}  // namespace orrery::executor
