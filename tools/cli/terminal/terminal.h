#pragma once

// Results go to standard output and everything else to standard error. Text from users and their data passes through
// `sanitized` before it is shown, so that it cannot move the cursor, retitle the window or reverse a line.

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

#include "core/json/readable.h"

namespace orrery::cli {

bool is_terminal(std::FILE* stream);

/// Returns the width in columns, or 80 if the stream is not a terminal.
std::size_t terminal_width(std::FILE* stream);

/// Thrown when the reader of standard output has closed it, as `head` does. That is not a failure, so this is not a
/// std::exception.
struct OutputClosed {};

/// Each throws OutputClosed, or std::system_error if standard output cannot be written.
void print(std::string_view text);
void flush_output();

/// Sanitizes and prints one or more lines of text.
void print_text(std::string_view lines);

/// Prints JSON or SQL and a newline. The text is sanitized on a terminal, and left exact for a program to read.
void print_result(std::string_view text);

/// Sanitizes one or more lines, hides the passwords in them, and writes them to standard error.
void say(std::string_view lines);

enum class Layout : std::uint8_t { Escaped, Kept };

/// Spells control and direction-changing characters as JSON escapes, and replaces bytes that are not UTF-8. `layout`
/// says whether line breaks and tabs are escaped too.
std::string sanitized(std::string_view text, Layout layout = Layout::Escaped);

/// The number of terminal columns that sanitized `text` takes.
std::size_t display_width(std::string_view text);

/// Truncates sanitized `text` with an ellipsis if it takes more than `width` columns.
std::string shortened(std::string_view text, std::size_t width);

/// Formats a time such as "4.2 µs", "0.40 ms" or "1.25 s".
std::string readable_time(std::chrono::nanoseconds time);
/// Formats a charge as "about 2.50 RU", since charges are estimates.
std::string readable_charge(double request_units);

}  // namespace orrery::cli
