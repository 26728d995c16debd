#pragma once

// Characters in valid UTF-8. A character is a code point.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "core/json/arena.h"

namespace orrery::functions {

constexpr char ascii_lower(char byte) {
    return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte;
}

constexpr bool equal_ignoring_ascii_case(std::string_view left, std::string_view right) {
    return std::equal(left.begin(), left.end(), right.begin(), right.end(),
                      [](char a, char b) { return ascii_lower(a) == ascii_lower(b); });
}

std::size_t count_characters(std::string_view text);

/// The first `count` characters, or all of a shorter text.
std::string_view first_characters(std::string_view text, std::size_t count);

/// Each removes one character from `text`, which must not be empty, and returns it.
char32_t take_first(std::string_view& text);
char32_t take_last(std::string_view& text);

void append_character(char32_t character, std::string& out);

bool is_white_space(char32_t character);
/// A letter, a digit or a combining mark.
bool is_word_character(char32_t character);

enum class Case {
    Lower,
    Upper,
    Folded,  ///< One form for all the characters that differ in case alone.
};

/// Maps each character to one character, whatever the locale. The result is in `arena`.
std::string_view to_case(std::string_view text, Case target, json::Arena& arena);

/// Like `text.find(part)`, in linear time for any input.
std::size_t find_bytes(std::string_view text, std::string_view part);

/// Whether `edits` insertions, deletions, changes or swaps of neighbouring characters turn one text into the other.
/// The time is linear in the length and exponential in `edits`.
bool within_edits(std::string_view left, std::string_view right, std::size_t edits);

}  // namespace orrery::functions
