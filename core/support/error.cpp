// The error type is implemented here because every other layer stands on this one.

#include "orrery/error.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/support/bytes.h"

namespace orrery {
namespace {

/// Generated SQL can be one very long line, so an excerpt keeps this many bytes on each side of the fault.
constexpr std::size_t excerpt_margin = 60;

std::size_t count_characters(std::string_view text) {
    return static_cast<std::size_t>(std::count_if(text.begin(), text.end(), bytes::starts_character));
}

std::size_t line_start(std::string_view text, std::size_t offset) {
    return text.substr(0, offset).find_last_of("\r\n") + 1;
}

/// A line ends with LF, CR LF or CR alone.
std::size_t count_line_breaks(std::string_view text) {
    std::size_t count = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '\r' || (text[at] == '\n' && (at == 0 || text[at - 1] != '\r'))) ++count;
    }
    return count;
}

/// The line on which `span` starts, and a line of carets under the span.
std::string excerpt(std::string_view query, SourceSpan span) {
    const std::size_t start = std::min(span.start, query.size());
    const std::size_t first = line_start(query, start);
    const std::size_t last = std::min(query.find_first_of("\r\n", start), query.size());
    std::size_t begin = std::max(first, start - std::min(start, excerpt_margin));
    std::size_t end = std::min(last, start + excerpt_margin);
    while (begin < start && !bytes::starts_character(query[begin])) ++begin;
    while (end < last && !bytes::starts_character(query[end])) ++end;

    const std::string_view opening = begin > first ? "..." : "";
    std::string line(query.substr(begin, end - begin));
    std::replace_if(line.begin(), line.end(), [](char c) { return static_cast<unsigned char>(c) < ' '; }, ' ');
    const std::size_t indent = opening.size() + count_characters(query.substr(begin, start - begin));
    const std::size_t width = count_characters(query.substr(start, std::clamp(span.end, start, end) - start));
    return fmt::format("  {}{}{}\n  {}{}", opening, line, end < last ? "..." : "", std::string(indent, ' '),
                       std::string(std::max<std::size_t>(width, 1), '^'));
}

std::string with_hint(const std::string& report, const std::string& hint) {
    return hint.empty() ? report : report + "\nhint: " + hint;
}

}  // namespace

QueryPosition QueryPosition::of(SourceSpan span, std::string_view query) {
    const std::string_view before = query.substr(0, span.start);
    return {span, count_line_breaks(before) + 1,
            count_characters(before.substr(line_start(before, before.size()))) + 1};
}

Error::Error(Status status, std::string message, ErrorDetails details)
    : std::runtime_error(with_hint(message, details.hint)),
      status_(status),
      message_(std::move(message)),
      details_(std::move(details)) {}

Error::Error(const std::string& report, Status status, std::string message, ErrorDetails details)
    : std::runtime_error(report), status_(status), message_(std::move(message)), details_(std::move(details)) {}

Error Error::in_query(std::string_view query, SourceSpan span, std::string code, std::string message,
                      std::string hint) {
    const QueryPosition position = QueryPosition::of(span, query);
    const std::string report = fmt::format("line {}, column {}: {}{}\n{}", position.line, position.column, message,
                                           code.empty() ? "" : " (" + code + ")", excerpt(query, span));
    const std::string full_report = with_hint(report, hint);
    return {full_report,
            Status::BadRequest,
            std::move(message),
            {.code = std::move(code), .hint = std::move(hint), .position = position}};
}

}  // namespace orrery
