#include "tools/server/rest/protocol/consistency.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/json/checks.h"
#include "tools/server/http/message.h"

namespace orrery::rest {
namespace {

constexpr std::array<std::string_view, 5> consistency_names = {"Eventual", "ConsistentPrefix", "Session",
                                                               "BoundedStaleness", "Strong"};

// Each `take` removes what it has read from the start of `text`, and returns false if that is not there.

bool take(std::string_view& text, char character) {
    if (!text.starts_with(character)) return false;
    text.remove_prefix(1);
    return true;
}

template <typename Number>
bool take_number(std::string_view& text, Number& number) {
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    return failure == std::errc();
}

bool take_token(std::string_view& text, SessionToken& token) {
    std::int64_t lsn = 0;
    while (take(text, ' ')) continue;
    if (!take_number(text, token.range_id) || !take(text, ':') || !take_number(text, lsn)) return false;
    if (take(text, '#') && !take_number(text, lsn)) return false;  // The number before it was the version.
    token.lsn = static_cast<std::uint64_t>(std::max<std::int64_t>(lsn, 0));
    for (std::uint32_t region = 0; take(text, '#');) {
        if (!take_number(text, region) || !take(text, '=') || !take_number(text, lsn)) return false;
    }
    return text.empty() || take(text, ',');
}

}  // namespace

std::string_view to_string(Consistency level) {
    return consistency_names[static_cast<std::size_t>(level)];
}

Consistency parse_consistency(std::string_view text) {
    for (std::size_t i = 0; i < consistency_names.size(); ++i) {
        if (http::equal_ignoring_case(text, consistency_names[i])) return static_cast<Consistency>(i);
    }
    refuse("the consistency level must be Strong, BoundedStaleness, Session, ConsistentPrefix or Eventual, not {}",
           quote(text));
}

boost::container::small_vector<SessionToken, 8> parse_session_tokens(std::string_view text) {
    boost::container::small_vector<SessionToken, 8> tokens;
    for (std::string_view rest = text; !rest.empty();) {
        if (!take_token(rest, tokens.emplace_back()))
            refuse("The session token provided '{}' is invalid. It must be like 0:-1#12", text.substr(0, 200));
    }
    return tokens;
}

}  // namespace orrery::rest
