#include "core/functions/unicode.h"

#include <array>
#include <bit>
#include <cstring>

#include <utf8proc.h>

#include "core/json/text.h"
#include "core/support/bytes.h"
#include "core/support/short_bytes.h"

namespace orrery::functions {
namespace {

constexpr char32_t sharp_s = U'ß';

bool is_ascii(std::string_view text) {
    constexpr std::size_t width = sizeof(std::uint64_t);
    std::uint64_t all = 0;
    if (text.size() < width) {
        for (const char byte : text) all |= static_cast<unsigned char>(byte);
    } else {
        all = bytes::load<std::uint64_t>(&text[text.size() - width]);
        for (std::size_t at = 0; at + width < text.size(); at += width) all |= bytes::load<std::uint64_t>(&text[at]);
    }
    return (all & 0x8080808080808080) == 0;
}

std::size_t count_leading_ascii(std::string_view text) {
    std::size_t at = 0;
    for (; at + sizeof(std::uint64_t) <= text.size(); at += sizeof(std::uint64_t)) {
        if (const std::uint64_t others = bytes::load<std::uint64_t>(&text[at]) & 0x8080808080808080)
            return at + static_cast<std::size_t>(std::countr_zero(others)) / 8;
    }
    while (at < text.size() && static_cast<unsigned char>(text[at]) < 0x80) ++at;
    return at;
}

/// Copies `text`, giving the other case to the 26 letters from `first` on.
void map_ascii_letters(std::string_view text, unsigned char first, char* out) {
    using Block [[gnu::vector_size(16)]] = unsigned char;
    constexpr unsigned char case_bit = 0x20;
    if (text.size() < sizeof(Block)) {
        for (const char byte : text)
            *out++ = static_cast<char>(byte ^ (static_cast<unsigned char>(byte - first) < 26 ? case_bit : 0));
        return;
    }
    for (std::size_t at = 0, last = text.size() - sizeof(Block);; at = std::min(at + sizeof(Block), last)) {
        const auto block = bytes::load<Block>(&text[at]);
        bytes::store(out + at, block ^ (std::bit_cast<Block>(block - first < 26) & case_bit));
        if (at == last) return;
    }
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

/// `memmem` is linear in the worst case, but first fills a table.
std::size_t find_in_linear_time(std::string_view text, std::string_view part, std::size_t from) {
    const auto* found = static_cast<const char*>(memmem(&text[from], text.size() - from, part.data(), part.size()));
    return found == nullptr ? std::string_view::npos : static_cast<std::size_t>(found - text.data());
}

}  // namespace

std::size_t count_characters(std::string_view text) {
    if (is_ascii(text)) return text.size();
    // A byte that continues a character has its first bit set and its second clear.
    constexpr std::uint64_t ones = 0x0101010101010101;
    std::size_t count = 0;
    for (; text.size() >= sizeof ones; count += sizeof ones) {
        const auto word = bytes::take<std::uint64_t>(text);
        count -= (word >> 7 & ~word >> 6 & ones) * ones >> 56;
    }
    return count + static_cast<std::size_t>(std::ranges::count_if(text, bytes::starts_character));
}

std::string_view first_characters(std::string_view text, std::size_t count) {
    if (count >= text.size()) return text;
    if (is_ascii(text.substr(0, count))) return text.substr(0, count);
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
    char* const mapped = arena.allocate(text.size());
    map_ascii_letters(text, target == Case::Upper ? 'a' : 'A', mapped);
    if (is_ascii(text)) return {mapped, text.size()};

    // A character may change its size, so the text is copied again, with only the other characters left to map.
    thread_local std::string whole;
    whole.clear();
    for (std::string_view rest(mapped, text.size()); !rest.empty();) {
        const std::size_t ascii = count_leading_ascii(rest);
        whole.append(rest.data(), ascii);
        rest.remove_prefix(ascii);
        if (!rest.empty()) append_character(to_case(take_first(rest), target), whole);
    }
    return arena.string(whole).as_string();
}

std::size_t find_bytes(std::string_view text, std::string_view part) {
    using Block [[gnu::vector_size(16)]] = char;
    constexpr std::size_t width = sizeof(Block);
    if (part.size() <= 1 || text.size() < part.size() - 1 + width) {
        if (text.size() <= 4 * width || part.size() <= 1) return text.find(part);
        return find_in_linear_time(text, part, 0);
    }

    // It looks at sixteen places at a time for the part's first and last byte. The last block may overlap.
    const std::size_t last_block = text.size() - (part.size() - 1) - width;
    std::size_t misses = 0;
    for (std::size_t at = 0;; at = std::min(at + width, last_block)) {
        const auto hits = (bytes::load<Block>(&text[at]) == part.front()) &
                          (bytes::load<Block>(&text[at + part.size() - 1]) == part.back());
        const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(hits);
        for (std::size_t half = 0; (halves[0] | halves[1]) != 0 && half < halves.size(); ++half) {
            for (std::uint64_t bits = halves[half] & 0x0101010101010101; bits != 0; bits &= bits - 1) {
                const std::size_t place = at + 8 * half + static_cast<std::size_t>(std::countr_zero(bits)) / 8;
                if (bytes::equal({&text[place], part.size()}, part)) return place;
                if (++misses == width) return find_in_linear_time(text, part, place);
            }
        }
        if (at == last_block) return std::string_view::npos;
    }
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
