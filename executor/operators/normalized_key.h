#pragma once

#include "executor/expression/evaluator.h"
#include "planner/physical/operators.h"

namespace orrery::executor {

/// For each row, a string whose bytes sort as `key` orders the rows. It need not be UTF-8.
const json::Value* normalize(const planner::Key& key, Batch& batch, Evaluator& evaluator);

/// A normalised key that rows are compared with, a column at a time and before their own keys are made.
class KeyBound {
public:
    /// `key` must outlive it.
    explicit KeyBound(const planner::Key& key) : key_(key) {}

    /// It is empty where there is no bound.
    std::string_view bytes() const { return bytes_; }
    void set(std::string_view bytes);
    /// The first part of the bound. It is undefined if there is none, or if it cannot be read back.
    json::Value first_value() const { return values_.empty() ? json::Value() : values_.front(); }

    /// Leaves out some of the rows that come after the bound or, for a floor, before it. Comparing the normalised keys
    /// of the others settles the rest.
    Selection narrow(Batch& batch, bool is_floor, Evaluator& evaluator) const;

private:
    const planner::Key& key_;
    std::string bytes_;
    std::vector<json::Value> values_;  ///< Of the first parts of the key, as far as they can be read back.
    std::vector<std::string> texts_;
};

}  // namespace orrery::executor
