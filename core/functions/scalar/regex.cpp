// The service speaks PCRE. RE2 reads nearly the same syntax and matches in linear time, at the price of look-around,
// back-references and the like. A pattern that needs those is an error, so that it does not silently match nothing.

#include <memory>
#include <vector>

#include <fmt/core.h>

#include "core/functions/families.h"
#include "core/functions/memo.h"
#include "core/functions/scalar/re2.h"
#include "core/functions/signature.h"
#include "core/functions/unicode.h"
#include "core/json/text.h"
#include "orrery/error.h"

namespace orrery::functions {
namespace {

using json::Value;
using std::string_view;

/// The length of the escape, quoted stretch, character class or single byte that `pattern` starts with.
std::size_t token_size(string_view pattern) {
    const auto through = [&](string_view close, std::size_t from) {
        return std::min(pattern.find(close, from), pattern.size() - close.size()) + close.size();
    };
    if (pattern.starts_with("\\Q")) return through("\\E", 2);
    if (pattern.starts_with('\\')) return std::min<std::size_t>(2, pattern.size());
    if (!pattern.starts_with('[')) return 1;
    const std::size_t first_member = pattern.starts_with("[^") ? 2 : 1;
    for (std::size_t at = first_member; at < pattern.size();) {
        if (pattern[at] == ']' && at > first_member) return at + 1;
        at = pattern.substr(at).starts_with("[:") ? through(":]", at) : at + (pattern[at] == '\\' ? 2 : 1);
    }
    return pattern.size();
}

/// Respells what RE2 can do but spells otherwise: comments, named groups and, under the x flag, free spacing.
std::string to_re2_syntax(string_view pattern, bool is_free_spacing) {
    const auto skip_through = [&](char close) {
        pattern.remove_prefix(std::min(pattern.find(close), pattern.size() - 1) + 1);
    };
    std::string out;
    // A pattern may start by setting its own flags.
    static const RE2 leading_flags(R"(^\(\?([ims]*)x([ims]*)\))");
    if (std::string before, after; RE2::PartialMatch(for_re2(pattern), leading_flags, &before, &after)) {
        out = before.empty() && after.empty() ? "" : "(?" + before + after + ")";
        skip_through(')');
        is_free_spacing = true;
    }
    while (!pattern.empty()) {
        if (pattern.starts_with("(?#")) {
            skip_through(')');
        } else if (is_free_spacing && pattern.front() == '#') {
            skip_through('\n');
        } else if (is_free_spacing && string_view(" \t\n\v\f\r").find(pattern.front()) != string_view::npos) {
            pattern.remove_prefix(1);
        } else if (pattern.starts_with("(?<") && !pattern.starts_with("(?<=") && !pattern.starts_with("(?<!")) {
            out += "(?P<";
            pattern.remove_prefix(3);
        } else {
            const std::size_t size = token_size(pattern);
            out += pattern.substr(0, size);
            pattern.remove_prefix(size);
        }
    }
    return out;
}

/// Such as {3,2}.
bool is_backward_count(string_view count) {
    int least = 0;
    int most = 0;
    return RE2::PartialMatch(for_re2(count), R"(\{(\d+),(\d+)\})", &least, &most) && most < least;
}

/// Whether RE2 failed on something that PCRE accepts.
bool is_beyond_re2(const RE2& regex) {
    const string_view fault = regex.error_arg();
    const auto ends_in = [&](string_view bytes) {
        return !fault.empty() && bytes.find(fault.back()) != string_view::npos;
    };
    switch (regex.error_code()) {
        case RE2::ErrorBadPerlOp: return ends_in("=!<>|(&RPx0123456789");
        case RE2::ErrorBadEscape: return ends_in("123456789ceghkGHKNRVXZ");
        case RE2::ErrorRepeatOp: return ends_in("+");
        case RE2::ErrorRepeatSize: return !is_backward_count(fault);
        case RE2::ErrorPatternTooLarge: return true;
        default: return false;
    }
}

/// Null for a malformed pattern or an unknown flag.
std::unique_ptr<RE2> compile(string_view pattern, string_view flags) {
    if (flags.find_first_not_of("imsx") != string_view::npos) return nullptr;
    std::string source;
    for (const char flag : {'i', 'm', 's'}) {
        if (flags.find(flag) != string_view::npos) source += fmt::format("(?{})", flag);
    }
    source += to_re2_syntax(pattern, flags.find('x') != string_view::npos);
    auto regex = std::make_unique<RE2>(source, RE2::Quiet);
    if (regex->ok()) return regex;
    if (!is_beyond_re2(*regex)) return nullptr;
    throw Error(Status::BadRequest,
                fmt::format("the regular expression {} cannot be matched in linear time",
                            json::to_brief_text(Value::string(pattern))),
                {.hint = "write it without look-around, back-references, atomic or possessive matching, escapes that "
                         "RE2 lacks, and counts above 1000"});
}

const RE2* compiled(string_view pattern, std::optional<string_view> flags, CallContext& context) {
    const auto make = [&] { return compile(pattern, flags.value_or("")); };
    return context.cache<Memo<std::unique_ptr<RE2>>>().get(pattern, flags.value_or(""), make).get();
}

std::optional<bool> match(string_view text, string_view pattern, std::optional<string_view> flags,
                          CallContext& context) {
    const RE2* regex = compiled(pattern, flags, context);
    if (regex == nullptr) return std::nullopt;
    return RE2::PartialMatch(for_re2(text), *regex);
}

/// One group of each of the first `limit` matches; undefined where it took no part. Nothing if there is no such group.
std::optional<std::vector<Value>> captures(string_view text, const RE2* regex, std::int64_t group, std::size_t limit,
                                           const CallContext& context) {
    if (regex == nullptr || group < 0 || group > regex->NumberOfCapturingGroups()) return std::nullopt;
    if (text.empty()) text = "";  // RE2 marks an absent group by a null pointer.
    std::vector<Value> found;
    std::vector<re2::StringPiece> groups(static_cast<std::size_t>(group) + 1);
    std::size_t from = 0;
    while (found.size() < limit && regex->Match(for_re2(text), from, text.size(), RE2::UNANCHORED, groups.data(),
                                                static_cast<int>(groups.size()))) {
        context.tick();  // Each search may read to the end of the text.
        const string_view wanted(groups.back().data(), groups.back().size());
        // \C can match half of a character.
        found.push_back(wanted.data() != nullptr && json::is_utf8(wanted) ? Value::string(wanted) : Value());
        from = static_cast<std::size_t>(groups.front().end() - text.data());
        if (!groups.front().empty()) continue;
        if (from == text.size()) break;
        from += first_characters(text.substr(from), 1).size();
    }
    return found;
}

Value extract(string_view text, string_view pattern, std::optional<string_view> flags,
              std::optional<std::int64_t> group, CallContext& context) {
    const auto found = captures(text, compiled(pattern, flags, context), group.value_or(0), 1, context);
    return found && !found->empty() ? found->front() : Value();
}

Value extract_all(string_view text, string_view pattern, std::optional<string_view> flags,
                  std::optional<std::int64_t> group, CallContext& context) {
    const auto found = captures(text, compiled(pattern, flags, context), group.value_or(0), any_number, context);
    return found ? context.arena().array(*found) : Value();
}

constexpr Function rows[] = {
    scalar<match>("RegexMatch", "text, pattern[, flags]", "Whether the pattern matches somewhere in the text."),
    scalar<extract>("RegexExtract", "text, pattern[, flags[, group]]", "The first match, or its numbered group."),
    scalar<extract_all>("RegexExtractAll", "text, pattern[, flags[, group]]",
                        "An array of every match, or of its numbered group."),
};

}  // namespace

constinit const Family regex_family = {
    "Regular expressions", rows,
    "Patterns use [RE2's syntax](https://github.com/google/re2/wiki/Syntax), and a search takes linear time. The flags "
    "are `i` (ignore case), `m` (`^` and `$` match at each line), `s` (`.` matches a line break) and `x` (ignore white "
    "space and `#` comments). A malformed pattern or an unknown flag gives undefined. What only the service's PCRE can "
    "match, such as look-around and back-references, fails the query with a message."};

}  // namespace orrery::functions
