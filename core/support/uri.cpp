#include "core/support/uri.h"

#include <algorithm>

namespace orrery::support {
namespace {

constexpr auto npos = std::string_view::npos;

/// Returns the end of the first thing in `text` that resembles "mongodb://". The match is loose, so that a mistyped
/// scheme does not reveal the password.
std::size_t end_of_scheme(std::string_view text) {
    constexpr std::string_view name = "mongo";
    constexpr std::size_t max_length = std::string_view("mongodb+srv").size();
    const auto is_same_letter = [](char letter, char lower_case) { return (letter | ' ') == lower_case; };
    for (std::size_t end = 0; (end = text.find(":/", end)) != npos; end += 2) {
        const std::string_view scheme = text.substr(end - std::min(end, max_length), std::min(end, max_length));
        if (!std::ranges::search(scheme, name, is_same_letter).empty()) return end + 2;
    }
    return npos;
}

}  // namespace

bool has_cluster_uri(std::string_view text) {
    return end_of_scheme(text) != npos;
}

// An unescaped password may hold any character, and some options are secret too, so the whole URI is hidden.
std::string hide_passwords(std::string_view text) {
    std::string shown;
    for (std::size_t start = 0; (start = end_of_scheme(text)) != npos;) {
        const std::string_view line = text.substr(start, text.find('\n', start) - start);
        const std::size_t last_secret = line.find_last_of("@=");
        shown += text.substr(0, start);
        text.remove_prefix(start);
        if (last_secret == npos) continue;
        shown += "/...";
        text.remove_prefix(std::min(line.find_first_of(" '\"", last_secret), line.size()));
    }
    return shown.append(text);
}

}  // namespace orrery::support
