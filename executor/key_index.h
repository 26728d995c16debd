#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "core/support/memory_budget.h"

namespace orrery::executor {

/// Numbers distinct byte strings from 0, in the order in which they are first seen.
class KeyIndex {
public:
    /// Charges what it holds to `claim`, which must outlive it.
    explicit KeyIndex(support::MemoryClaim& claim);
    ~KeyIndex();

    /// The key's number, and whether it is new.
    std::pair<std::size_t, bool> insert(std::string_view key);

    std::size_t size() const { return keys_.size(); }
    std::string_view key(std::size_t number) const { return keys_[number]; }

private:
    struct Table;

    support::MemoryClaim& claim_;
    std::unique_ptr<Table> table_;
    std::vector<std::string_view> keys_;
};

}  // namespace orrery::executor
