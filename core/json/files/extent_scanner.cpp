#include "core/json/files/extent_scanner.h"

#include <bit>

#include "core/json/text.h"
#include "core/support/bytes.h"

namespace orrery::json {
namespace {

using Outcome = ExtentScanner::Outcome;

/// Bounds the memory for skipping a value that is too deep.
constexpr std::size_t max_followed_depth = std::size_t{1} << 22;

/// Finds the first quote, backslash or line break from `at` on. It tests eight bytes at a time.
std::size_t find_string_stop(std::string_view text, std::size_t at) {
    constexpr std::uint64_t ones = 0x0101010101010101;
    for (; at + sizeof ones <= text.size(); at += sizeof ones) {
        const auto word = bytes::load<std::uint64_t>(text.data() + at);
        const auto borrows = [word](unsigned char byte) { return (word ^ (ones * byte)) - ones; };
        const std::uint64_t stops = (borrows('"') | borrows('\\') | borrows('\n')) & ~word & (ones * 0x80);
        if (stops != 0) return at + static_cast<std::size_t>(std::countr_zero(stops)) / 8;
    }
    return std::min(text.find_first_of("\"\\\n", at), text.size());
}

}  // namespace

void ExtentScanner::start() {
    state_ = {};
    closers_.clear();
}

void ExtentScanner::start_inside_object() {
    state_ = {.previous = ']'};
    closers_ = "}";
}

void ExtentScanner::forget_scanned_text() {
    state_.at = state_.string_start = state_.string_end = state_.blanks = state_.line_breaks = 0;
}

inline Outcome ExtentScanner::scan_string(std::string_view text) {
    std::size_t& at = state_.at;
    while ((at = find_string_stop(text, at)) < text.size()) {
        if (text[at] == '"') {
            state_.string_end = at++;
            state_.in_string = false;
            return closers_.empty() ? Outcome::Complete : Outcome::Unfinished;
        }
        if (text[at] == '\n') return Outcome::BrokenString;
        if (at + 1 == text.size()) break;  // The escape is read again when its second byte has come.
        at += text[at + 1] == '\n' ? 1 : 2;
    }
    return Outcome::Unfinished;
}

inline std::string_view ExtentScanner::last_string(std::string_view text) const {
    return text.substr(state_.string_start, state_.string_end - state_.string_start);
}

inline void ExtentScanner::note_name(std::string_view name) {
    Outline& outline = state_.outline;
    outline.has_id |= name == "id";
    outline.has_response_member |= name == "_rid" || name == "_count";
    outline.has_user_member |= !name.starts_with('_') && name != "Documents";
}

inline Outcome ExtentScanner::open(char bracket, std::string_view text) {
    const char previous = state_.previous;
    const bool expects_value = previous == ':' || previous == '[' || (previous == ',' && closers_.back() == ']');
    if (!expects_value || closers_.size() == max_followed_depth) return Outcome::MisplacedBracket;
    if (closers_.size() == 1 && bracket == '[' && last_string(text) == "Documents")
        state_.outline.documents_start = state_.at;
    closers_ += bracket == '[' ? ']' : '}';
    if (closers_.size() <= max_nesting + 1 || state_.is_too_deep) return Outcome::Unfinished;
    state_.is_too_deep = true;
    return Outcome::TooDeep;
}

Outcome ExtentScanner::scan(std::string_view text) {
    Outcome outcome = state_.in_string ? scan_string(text) : Outcome::Unfinished;
    while (outcome == Outcome::Unfinished && !state_.in_string && state_.at < text.size()) {
        const char byte = text[state_.at++];
        switch (byte) {
            case '\n': ++state_.line_breaks; [[fallthrough]];
            case ' ':
            case '\t':
            case '\r': ++state_.blanks; continue;
            case '"':
                state_.in_string = true;
                state_.string_start = state_.at;
                outcome = scan_string(text);
                break;
            case '{':
            case '[': outcome = open(byte, text); break;
            case '}':
            case ']':
                if (closers_.back() != byte) return Outcome::MisplacedBracket;
                closers_.pop_back();
                if (closers_.empty()) return Outcome::Complete;
                break;
            case ':':
                if (closers_.size() == 1) note_name(last_string(text));
                break;
            case ',': break;
            default:
                if (state_.previous == '"') return Outcome::StrayQuote;
        }
        state_.previous = byte;
    }
    return outcome;
}

}  // namespace orrery::json
