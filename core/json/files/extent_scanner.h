#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace orrery::json {

/// Finds where an object, an array or a string ends, in text that arrives in chunks. It checks just enough of the
/// grammar to notice a missing quote or bracket, which would otherwise make it swallow the items that follow.
class ExtentScanner {
public:
    enum class Outcome : std::uint8_t {
        Unfinished,
        Complete,
        TooDeep,  ///< Reported once; scanning may go on.
        BrokenString,
        StrayQuote,
        MisplacedBracket,
    };

    /// What the member names of the outermost object reveal. They tell an item from a saved response of the service.
    struct Outline {
        bool has_id = false;
        bool has_response_member = false;  ///< `_rid` or `_count`.
        bool has_user_member = false;      ///< A name other than `Documents` that does not start with `_`.
        std::size_t documents_start = 0;   ///< Just past the `[` of `Documents`; 0 if there is none.
    };

    /// Prepares for a new value.
    void start();
    /// Prepares for the rest of an object, after the value of one of its members.
    void start_inside_object();

    /// Continues scanning. `text` must be the text of the last call, with any new input appended.
    Outcome scan(std::string_view text);
    /// Tells the scanner that the text of the next call begins where scanning stopped.
    void forget_scanned_text();

    std::size_t scanned() const { return state_.at; }
    std::size_t blanks() const { return state_.blanks; }
    std::uint64_t line_breaks() const { return state_.line_breaks; }
    const Outline& outline() const { return state_.outline; }

private:
    Outcome scan_string(std::string_view text);
    Outcome open(char bracket, std::string_view text);
    void note_name(std::string_view name);
    std::string_view last_string(std::string_view text) const;

    struct State {
        std::size_t at = 0;
        std::size_t blanks = 0;
        std::uint64_t line_breaks = 0;
        std::size_t string_start = 0;
        std::size_t string_end = 0;
        char previous = ':';  ///< The last byte that was neither a blank nor inside a string.
        bool in_string = false;
        bool is_too_deep = false;
        Outline outline{};
    };
    State state_;
    std::string closers_;  ///< The closing brackets of the open containers, innermost last.
};

}  // namespace orrery::json
