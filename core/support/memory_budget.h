#pragma once

#include <algorithm>
#include <cstddef>

namespace orrery::support {

/// Divides the bytes that one query may hold among its threads and operators.
class MemoryBudget {
public:
    MemoryBudget(std::size_t bytes, std::size_t threads) : bytes_(bytes), threads_(threads) {}

    /// What one thread's hash table or sort may hold before it spills to disk. An operator fills up while the one
    /// before it is still being read, so each gets half of the thread's share.
    std::size_t before_spilling() const { return bytes_ / threads_ / 2; }

    /// The limit on what cannot spill, such as the values computed for one row. However small the budget, there is
    /// room for the largest item.
    std::size_t without_spilling() const { return std::max(bytes_, std::size_t{32} << 20); }

private:
    std::size_t bytes_;
    std::size_t threads_;
};

}  // namespace orrery::support
