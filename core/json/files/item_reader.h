#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>

#include "core/json/builder.h"
#include "orrery/error.h"

namespace orrery::json {

/// The most JSON text that an item may have, not counting white space between its tokens.
inline constexpr std::size_t max_item_size = std::size_t{2} << 20;

class ItemSplitter;

/// `cause` with "name:line: " before its message.
Error error_in_file(std::string_view name, std::uint64_t line, const Error& cause);

struct ItemText {
    std::string_view text;   ///< From `{` to its `}`. Valid until the reader moves on.
    std::uint64_t line = 0;  ///< Where the item starts, counting from 1.
};

/// Finds the items in a stream without parsing them, so that other threads can. Memory does not grow with the input.
///
/// It takes JSON Lines, objects one after another in any layout, arrays of objects, and saved responses of the service
/// (`{"Documents": [...]}`), with or without a byte-order mark.
class ItemReader {
public:
    /// `name` stands for the input in messages.
    ItemReader(std::istream& input, std::string name, std::uint64_t first_line = 1);
    ItemReader(ItemReader&&) noexcept;
    ~ItemReader();

    /// Moves to the next item; false after the last. For a bad item it throws an Error that reads "name:line: cause".
    /// If `can_resume`, the next call goes on after that item.
    bool next(ItemText& item);

    /// False once an Error has left no safe place to go on from, so that the rest of the input stays unread.
    bool can_resume() const;

    /// Parses an item that `next` found into `out`, or throws an Error like those of `next`. Unlike the rest of the
    /// reader, this and `error_at` may be called from any thread.
    void parse(const ItemText& item, Builder& out) const;

    /// Returns `cause` with "name:line: " before its message.
    Error error_at(std::uint64_t line, const Error& cause) const;

    /// The number of input bytes consumed so far.
    std::uint64_t bytes_read() const;

private:
    std::string name_;
    std::unique_ptr<ItemSplitter> splitter_;
};

}  // namespace orrery::json
