#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <string_view>

namespace orrery::support {

/// The bytes that one arena of computed values may hold. However small the budget, there is room for the largest item.
constexpr std::size_t arena_limit(std::size_t budget) {
    return std::max(budget, std::size_t{32} << 20);
}

/// The bytes that the operators of one query may hold between them. Safe to share between threads.
class MemoryBudget {
public:
    explicit MemoryBudget(std::size_t limit) : limit_(limit) {}
    std::size_t limit() const { return limit_; }

private:
    friend class MemoryClaim;

    std::size_t limit_;
    std::atomic<std::size_t> claimed_ = 0;
};

/// One operator's share of the budget, given back when it is destroyed. For one thread.
class MemoryClaim {
public:
    /// `operation` names the operator in a message, as in "sorting".
    MemoryClaim(MemoryBudget& budget, std::string_view operation) : budget_(budget), operation_(operation) {}
    MemoryClaim(const MemoryClaim&) = delete;
    MemoryClaim& operator=(const MemoryClaim&) = delete;
    ~MemoryClaim() { release(); }

    /// Throws Error{BadRequest} if the budget cannot cover it.
    void grow(std::size_t bytes) {
        used_ += bytes;
        if (used_ > claimed_) [[unlikely]]
            claim_more();
    }
    void shrink(std::size_t bytes) { used_ -= bytes; }
    /// Gives everything back, for an operator whose contents are about to be charged to another.
    void release() {
        if (claimed_ > 0) budget_.claimed_ -= claimed_;
        claimed_ = used_ = 0;
    }

private:
    void claim_more();

    MemoryBudget& budget_;
    std::string_view operation_;
    std::size_t used_ = 0;
    std::size_t claimed_ = 0;
};

}  // namespace orrery::support
