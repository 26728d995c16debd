#include "core/functions/unicode.h"

#include <cstring>

#include <utf8proc.h>

#include "core/json/text.h"
#include "core/support/bytes.h"

namespace orrery::functions {
namespace {

constexpr char32_t sharp_s = U'ß';

bool is_ascii(std::string_view text) {
    unsigned char all = 0;
    for (const char byte : text) all |= static_cast<unsigned char>(byte);
    return all < 0x80;
}

char ascii_upper(char byte) {
    return byte >= 'a' && byte <= 'z' ? static_cast<char>(byte - 'a' + 'A') : byte;
}

char32_t to_case(char32_t character, Case target) {
    // utf8proc maps ß to the rare capital ẞ, which Unicode's simple mapping does not.
    if (character == sharp_s) return character;
    auto mapped = static_cast<utf8proc_int32_t>(character);
    if (target != Case::Lower) mapped = utf8proc_toupper(mapped);
    if (target != Case::Upper) mapped = utf8proc_tolower(mapped);
    return static_cast<char32_t>(mapped);
}

utf8proc_category_t category(char32_t character) {
    return utf8proc_category(static_cast<utf8proc_int32_t>(character));
}

}  // namespace

std::size_t count_characters(std::string_view text) {
    return static_cast<std::size_t>(
        std::count_if(text.begin(), text.end(), [](char byte) { return bytes::starts_character(byte); }));
}

std::string_view first_characters(std::string_view text, std::size_t count) {
    if (count >= text.size()) return text;
    for (std::size_t end = 0; end < text.size(); ++end) {
        if (bytes::starts_character(text[end]) && count-- == 0) return text.substr(0, end);
    }
    return text;
}

char32_t take_first(std::string_view& text) {
    const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
    utf8proc_int32_t character = *bytes;
    const auto size = character < 0x80 ? 1 : utf8proc_iterate(bytes, std::ssize(text), &character);
    assert(size > 0);
    text.remove_prefix(static_cast<std::size_t>(size));
    return static_cast<char32_t>(character);
}

char32_t take_last(std::string_view& text) {
    std::size_t start = text.size() - 1;
    while (!bytes::starts_character(text[start])) --start;
    std::string_view last = text.substr(start);
    text.remove_suffix(last.size());
    return take_first(last);
}

void append_character(char32_t character, std::string& out) {
    utf8proc_uint8_t bytes[4];
    out.append(bytes, bytes + utf8proc_encode_char(static_cast<utf8proc_int32_t>(character), bytes));
}

bool is_white_space(char32_t character) {
    constexpr char32_t next_line = 0x85;
    if (character <= next_line)
        return character == ' ' || (character >= '\t' && character <= '\r') || character == next_line;
    const utf8proc_category_t kind = category(character);
    return kind >= UTF8PROC_CATEGORY_ZS && kind <= UTF8PROC_CATEGORY_ZP;
}

bool is_word_character(char32_t character) {
    if (character >= 'a' && character <= 'z') return true;
    const utf8proc_category_t kind = category(character);
    return kind >= UTF8PROC_CATEGORY_LU && kind <= UTF8PROC_CATEGORY_NO;
}

std::string_view to_case(std::string_view text, Case target, json::Arena& arena) {
    if (is_ascii(text)) {
        char* out = arena.allocate(text.size());
        std::transform(text.begin(), text.end(), out,
                       [target](char byte) { return target == Case::Upper ? ascii_upper(byte) : ascii_lower(byte); });
        return {out, text.size()};
    }
    arena.require(text.size());
    std::string mapped;
    while (!text.empty()) append_character(to_case(take_first(text), target), mapped);
    return arena.string(mapped).as_string();
}

std::size_t find_bytes(std::string_view text, std::string_view part) {
    constexpr std::size_t short_text_size = 64;
    if (part.empty()) return 0;
    // `memmem` is linear in the worst case, but first fills a table.
    if (text.size() <= short_text_size) return text.find(part);
    const auto* found = static_cast<const char*>(memmem(text.data(), text.size(), part.data(), part.size()));
    return found == nullptr ? std::string_view::npos : static_cast<std::size_t>(found - text.data());
}

bool within_edits(std::string_view left, std::string_view right, std::size_t edits) {
    if (edits == 0) return left == right;
    while (!left.empty() && !right.empty()) {
        std::string_view left_rest = left;
        std::string_view right_rest = right;
        const char32_t left_first = take_first(left_rest);
        const char32_t right_first = take_first(right_rest);
        if (left_first != right_first) {
            if (within_edits(left_rest, right_rest, edits - 1) || within_edits(left, right_rest, edits - 1) ||
                within_edits(left_rest, right, edits - 1))
                return true;
            return !left_rest.empty() && !right_rest.empty() && take_first(left_rest) == right_first &&
                   take_first(right_rest) == left_first && within_edits(left_rest, right_rest, edits - 1);
        }
        left = left_rest;
        right = right_rest;
    }
    return count_characters(left) + count_characters(right) <= edits;
}

}  // namespace orrery::functions
