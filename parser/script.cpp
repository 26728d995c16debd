#include "parser/script.h"

#include <algorithm>

#include "core/json/text.h"

namespace orrery::parser {
namespace {

constexpr std::string_view blanks = " \t\r\n\f\v";

std::size_t skip(std::string_view script, std::size_t offset, std::string_view characters) {
    return std::min(script.find_first_not_of(characters, offset), script.size());
}

bool starts_comment(std::string_view script, std::size_t offset) {
    return script.substr(offset).starts_with("--");
}

/// The end of the comment, string or single character at `offset`.
std::size_t end_of_unit(std::string_view script, std::size_t offset) {
    if (starts_comment(script, offset)) return std::min(script.find_first_of("\r\n", offset), script.size());
    const char first = script[offset++];
    if (first != '"' && first != '\'') return offset;
    while (offset < script.size() && script[offset] != first) offset += script[offset] == '\\' ? 2 : 1;
    return std::min(offset + 1, script.size());
}

/// Like `end_of_unit`, and keeps the unit if it is a comment.
std::size_t take_unit(std::string_view script, std::size_t offset, ScriptPiece& piece) {
    const std::size_t end = end_of_unit(script, offset);
    if (starts_comment(script, offset)) piece.comments.push_back(script.substr(offset + 2, end - offset - 2));
    return end;
}

}  // namespace

std::vector<ScriptPiece> split_script(std::string_view script, std::size_t max_pieces) {
    std::vector<ScriptPiece> pieces;
    std::size_t offset = script.size() - json::without_byte_order_mark(script).size();
    while (offset < script.size() && pieces.size() < max_pieces) {
        ScriptPiece piece{.offset = offset = skip(script, offset, blanks)};
        std::size_t end = offset;
        bool has_query = false;
        while (offset < script.size() && script[offset] != ';') {
            has_query = has_query || !starts_comment(script, offset);
            end = take_unit(script, offset, piece);
            offset = skip(script, end, blanks);
        }
        piece.text = script.substr(piece.offset, end - piece.offset);
        piece.terminated = offset < script.size();
        if (piece.terminated) offset = skip(script, offset + 1, " \t");
        if (starts_comment(script, offset)) offset = take_unit(script, offset, piece);
        if (has_query) pieces.push_back(std::move(piece));
    }
    return pieces;
}

}  // namespace orrery::parser
