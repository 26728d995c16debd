#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

namespace orrery::json {

/// The part of a stream that has been read but not yet dealt with, and where in the stream it starts.
class InputWindow {
public:
    explicit InputWindow(std::istream& input) : input_(input) {}

    /// Valid until more is read.
    std::string_view text() const { return {buffer_.data() + begin_, end_ - begin_}; }
    /// Lengthens the text; false at the end of the stream. Throws Error{BadRequest} if the stream fails.
    bool read_more();
    /// The first `size` bytes, or all that there are.
    std::string_view peek(std::size_t size);

    /// Drops the first `size` bytes, among which are `line_breaks`.
    void advance(std::size_t size, std::uint64_t line_breaks = 0);
    /// Drops white space and byte-order marks, and returns the byte after them.
    std::optional<char> skip_blanks();
    /// Drops everything before the next line break.
    void skip_line();

    std::uint64_t offset() const { return offset_; }
    std::uint64_t line() const { return line_; }
    /// How many blanks stand before the text on its line; empty if anything else does.
    std::optional<std::size_t> indent() const { return indent_; }

private:
    std::istream& input_;
    std::string buffer_;
    std::size_t begin_ = 0;
    std::size_t end_ = 0;
    std::uint64_t offset_ = 0;
    std::uint64_t line_ = 1;
    std::optional<std::size_t> indent_ = 0;
};

}  // namespace orrery::json
