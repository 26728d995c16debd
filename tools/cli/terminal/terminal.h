#pragma once

// Results go to standard output and everything else to standard error. Users' text passes through `harmless` on its
// way to a person, so that it cannot move the cursor, retitle the window or reverse a line.

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

#include "core/json/readable.h"

namespace orrery::cli {

bool is_terminal(std::FILE* stream);

/// In columns; 80 if the stream is not a terminal.
std::size_t terminal_width(std::FILE* stream);

/// Whoever read standard output has seen enough, as `head` does. It is no failure, so it is no std::exception.
struct OutputClosed {};

/// Each throws OutputClosed, or std::system_error if standard output cannot be written.
void print(std::string_view text);
void flush_output();

/// Prints one or more lines of text, made harmless.
void print_text(std::string_view lines);

/// Prints JSON or SQL and a newline: exactly, for a program to read, but made harmless on a terminal.
void print_result(std::string_view text);

/// Writes one or more lines to standard error, made harmless.
void say(std::string_view lines);

enum class Layout : std::uint8_t { Escaped, Kept };

/// `text` with control and direction-changing characters spelled as JSON escapes, and bytes that are not UTF-8
/// replaced. Line breaks and tabs are the `layout`.
std::string harmless(std::string_view text, Layout layout = Layout::Escaped);

/// The columns that harmless `text` takes.
std::size_t display_width(std::string_view text);

/// Harmless `text`, cut short with an ellipsis if it takes more than `width` columns.
std::string shortened(std::string_view text, std::size_t width);

/// "4.2 µs", "0.40 ms", "1.25 s"
std::string readable_time(std::chrono::nanoseconds time);
/// "about 2.50 RU", since charges are estimates.
std::string readable_charge(double request_units);

}  // namespace orrery::cli
