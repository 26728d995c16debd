#pragma once

#include <string>

#include "core/json/compare.h"
#include "executor/key_index.h"

namespace orrery::executor {

/// Numbers values from 0 as they are first seen. Equal values share a number.
class DistinctSet {
public:
    explicit DistinctSet(support::MemoryBudget& budget) : claim_(budget, "DISTINCT") {}

    /// The value's number, and whether it is new.
    std::pair<std::size_t, bool> insert(json::Value value) {
        key_.clear();
        json::append_sort_key(value, key_);
        return index_.insert(key_);
    }
    bool is_new(json::Value value) { return insert(value).second; }

private:
    support::MemoryClaim claim_;
    KeyIndex index_{claim_};
    std::string key_;
};

}  // namespace orrery::executor
