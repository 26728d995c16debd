#include "tools/cli/terminal/terminal.h"

#include <cerrno>
#include <system_error>

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <utf8proc.h>

#include "core/support/uri.h"

namespace orrery::cli {
namespace {

constexpr std::size_t usual_width = 80;

struct Character {
    std::int32_t code_point;  ///< Negative for a byte that is not UTF-8.
    std::string_view bytes;
};

Character take_character(std::string_view& text) {
    std::int32_t code_point = 0;
    const auto size =
        utf8proc_iterate(reinterpret_cast<const std::uint8_t*>(text.data()), std::ssize(text), &code_point);
    const Character character{code_point, text.substr(0, size > 0 ? static_cast<std::size_t>(size) : 1)};
    text.remove_prefix(character.bytes.size());
    return character;
}

bool acts_on_terminal(std::int32_t code_point) {
    const bool separates_or_reorders =
        (code_point >= 0x2028 && code_point <= 0x202E) || (code_point >= 0x2066 && code_point <= 0x2069);
    return separates_or_reorders || utf8proc_category(code_point) == UTF8PROC_CATEGORY_CC;
}

std::size_t width_of(const Character& character) {
    return static_cast<std::size_t>(utf8proc_charwidth(character.code_point));
}

[[noreturn]] void fail_to_write() {
    const int cause = errno;
    std::clearerr(stdout);
    if (cause == EPIPE) throw OutputClosed();
    throw std::system_error(cause, std::generic_category(), "cannot write to standard output");
}

}  // namespace

bool is_terminal(std::FILE* stream) {
    return isatty(fileno(stream)) != 0;
}

std::size_t terminal_width(std::FILE* stream) {
    winsize size{};
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : usual_width;
}

void print(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) fail_to_write();
}

void flush_output() {
    if (std::fflush(stdout) != 0) fail_to_write();
}

void print_text(std::string_view lines) {
    print(sanitized(lines, Layout::Kept) + '\n');
}

void print_result(std::string_view text) {
    static const bool to_person = is_terminal(stdout);
    if (to_person) return print_text(text);
    print(text);
    print("\n");
}

void say(std::string_view lines) {
    const std::string text = sanitized(support::hide_passwords(lines), Layout::Kept) + '\n';
    std::fwrite(text.data(), 1, text.size(), stderr);
}

std::string sanitized(std::string_view text, Layout layout) {
    std::string result;
    while (!text.empty()) {
        const auto [code_point, bytes] = take_character(text);
        if (code_point < 0) {
            result += "\uFFFD";
        } else if (code_point == '\n' || code_point == '\t') {
            result += layout == Layout::Kept ? bytes : code_point == '\n' ? "\\n" : "\\t";
        } else if (acts_on_terminal(code_point)) {
            result += fmt::format("\\u{:04x}", code_point);
        } else {
            result += bytes;
        }
    }
    return result;
}

std::size_t display_width(std::string_view text) {
    std::size_t width = 0;
    while (!text.empty()) width += width_of(take_character(text));
    return width;
}

std::string shortened(std::string_view text, std::size_t width) {
    if (display_width(text) <= width) return std::string(text);
    std::string result;
    for (std::size_t used = 1;;) {
        const Character character = take_character(text);
        used += width_of(character);
        if (used > width) return result + "…";
        result += character.bytes;
    }
}

std::string readable_time(std::chrono::nanoseconds time) {
    const double milliseconds = std::chrono::duration<double, std::milli>(time).count();
    if (milliseconds >= 1000) return fmt::format("{:.2f} s", milliseconds / 1000);
    if (milliseconds < 0.1) return fmt::format("{:.1f} µs", milliseconds * 1000);
    return fmt::format("{:.{}f} ms", milliseconds, milliseconds < 10 ? 2 : 0);
}

std::string readable_charge(double request_units) {
    return fmt::format("about {:.2f} RU", request_units);
}

}  // namespace orrery::cli
