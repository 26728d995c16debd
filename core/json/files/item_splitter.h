#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/json/files/extent_scanner.h"
#include "core/json/files/input_window.h"
#include "core/json/files/item_reader.h"

namespace orrery::json {

/// Splits a stream into items for ItemReader. It has the same contract, except that its errors carry no position.
///
/// Brackets and quotes show where an item ends. If they are unbalanced, the splitter recovers by indentation: the next
/// item starts on the next line that is not indented further than the bad one. If that could mistake a nested object
/// for an item, or skip an item, reading stops.
class ItemSplitter {
public:
    /// Only input that starts at the first line is checked for being in another format.
    ItemSplitter(std::istream& input, std::uint64_t first_line) : window_(input, first_line), line_(first_line) {
        if (first_line > 1) pending_ = Pending::Nothing;
    }

    bool next(ItemText& item);

    bool can_resume() const { return can_resume_; }
    /// The line of the item, or of the fault between items, that `next` came to last.
    std::uint64_t line() const { return line_; }
    std::uint64_t bytes_read() const { return window_.offset(); }

private:
    /// What the next call must do first. A bad item is skipped only then, so that its error is reported at once.
    enum class Pending : std::uint8_t { CheckFormat, Nothing, SkipByBrackets, SkipByLayout, Stop };
    /// What came last in the innermost array of items.
    enum class After : std::uint8_t { Opening, Item, Comma, Fault };

    [[noreturn]] void refuse(Pending then, std::string cause, Status status = Status::BadRequest);
    [[noreturn]] void refuse_malformed(std::string_view cause);
    void catch_up();
    void skip_by_brackets();
    void skip_by_layout();

    bool in_array() const { return in_outer_array_ || in_response_; }
    bool take_punctuation(char byte);
    bool take_item(char first, ItemText& item);
    [[noreturn]] void refuse_word();
    ExtentScanner::Outcome scan_value();
    bool is_over_size_limit() const;
    [[noreturn]] void refuse_size(Pending then);
    [[noreturn]] void refuse_unfinished(ExtentScanner::Outcome outcome);
    void check_what_follows(std::size_t size);
    bool is_response() const;
    void finish_response();

    InputWindow window_;
    ExtentScanner scanner_;
    Pending pending_ = Pending::CheckFormat;
    After after_ = After::Opening;
    bool in_outer_array_ = false;
    bool in_response_ = false;
    bool can_resume_ = true;
    bool last_item_was_one_line_ = false;
    std::uint64_t line_;
    std::optional<std::size_t> indent_;  ///< The indentation of the current item, if it starts its line.
};

}  // namespace orrery::json
