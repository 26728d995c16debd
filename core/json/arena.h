#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "core/json/value.h"
#include "core/support/large_pages.h"
#include "orrery/error.h"

namespace orrery::json {

/// Thrown by an arena that would pass its limit.
class ArenaFull : public Error {
public:
    explicit ArenaFull(std::size_t limit);
};

/// Holds the content of computed values, and frees it all at once. It is not thread-safe.
class Arena {
public:
    static constexpr std::size_t default_limit = std::size_t{256} << 20;

    /// Holding more than `limit` bytes at a time throws ArenaFull, whose status is BadRequest.
    explicit Arena(std::size_t limit = default_limit) : limit_(limit) {}

    /// Returns `size` bytes with no particular alignment.
    char* allocate(std::size_t size) {
        if (size >= static_cast<std::size_t>(top_.end - top_.free)) [[unlikely]]
            open_block(size);
        return std::exchange(top_.free, top_.free + size);
    }

    /// Returns room for `count` objects that need neither construction nor destruction.
    template <typename Entry>
    Entry* allocate_array(std::size_t count) {
        static_assert(std::is_trivially_destructible_v<Entry>);
        constexpr std::size_t alignment = std::max<std::size_t>(alignof(Entry), 32);
        char* at = allocate(count * sizeof(Entry) + alignment - 1);
        return reinterpret_cast<Entry*>(at + -reinterpret_cast<std::uintptr_t>(at) % alignment);
    }

    std::size_t limit() const { return limit_; }
    void set_limit(std::size_t limit) { limit_ = limit; }

    /// Throws unless `size` more bytes would be allowed. Call it before assembling a large value elsewhere.
    void require(std::size_t size) const;

    /// Each returns a value whose content is a copy in this arena. Undefined entries are left out.
    Value copy(Value value);
    Value string(std::string_view text) { return copy(Value::string(text)); }
    Value array(std::span<const Value> elements);
    Value object(std::span<const Member> members);
    /// The same for `names` that all differ, with a value for each.
    Value object(std::span<const PropertyName> names, const Value* values);

    struct Mark {
        std::size_t block = 0;
        char* free = nullptr;  ///< Null before the first block.
        char* end = nullptr;
    };
    Mark mark() const { return top_; }
    /// Frees what was allocated after `mark`, keeping the memory for reuse.
    void rewind(Mark mark) { top_ = mark; }
    void clear() { top_ = {}; }
    /// Clears the arena, and gives back its memory except for about `bytes`.
    void trim(std::size_t bytes);

    /// The bytes in use. A block that was left partly filled counts in full.
    std::size_t size() const {
        if (top_.free == nullptr) return 0;
        return blocks_[top_.block].bytes_before + static_cast<std::size_t>(top_.free - blocks_[top_.block].bytes.get());
    }

private:
    struct Block {
        support::Block bytes;
        std::size_t size;
        std::size_t bytes_before;
    };
    [[gnu::noinline]] void open_block(std::size_t needed);

    std::vector<Block> blocks_;
    Mark top_;
    std::size_t limit_;
};

}  // namespace orrery::json
