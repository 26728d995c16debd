#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "core/json/value.h"

namespace orrery::json {

/// Holds the content of computed values, and frees it all at once. It is not thread-safe.
class Arena {
public:
    static constexpr std::size_t default_limit = std::size_t{256} << 20;

    /// Holding more than `limit` bytes at a time is an Error{BadRequest}.
    explicit Arena(std::size_t limit = default_limit) : limit_(limit) {}

    /// Returns `size` bytes with no particular alignment.
    char* allocate(std::size_t size) {
        if (blocks_.empty() || size > blocks_[top_.block].size - top_.used) [[unlikely]]
            open_block(size);
        char* at = blocks_[top_.block].bytes.get() + top_.used;
        top_.used += size;
        return at;
    }

    /// Throws unless `size` more bytes would be allowed. Call it before assembling a large value elsewhere.
    void require(std::size_t size) const;

    /// Each returns a value whose content is a copy in this arena. Undefined entries are left out.
    Value copy(Value value);
    Value string(std::string_view text) { return copy(Value::string(text)); }
    Value array(std::span<const Value> elements);
    Value object(std::span<const Member> members);

    struct Mark {
        std::size_t block = 0;
        std::size_t used = 0;
    };
    Mark mark() const { return top_; }
    /// Frees what was allocated after `mark`, keeping the memory for reuse.
    void rewind(Mark mark) { top_ = mark; }
    void clear() { top_ = {}; }

    /// The bytes in use. A block that was left partly filled counts in full.
    std::size_t size() const { return blocks_.empty() ? 0 : blocks_[top_.block].bytes_before + top_.used; }

private:
    struct Block {
        std::unique_ptr<char[]> bytes;
        std::size_t size;
        std::size_t bytes_before;
    };
    void open_block(std::size_t needed);

    std::vector<Block> blocks_;
    Mark top_;
    std::size_t limit_;
};

}  // namespace orrery::json
