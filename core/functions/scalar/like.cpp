// The LIKE operator. A pattern of literal text and % is matched by substring search, any other by RE2.

#include <memory>
#include <vector>

#include <fmt/core.h>

#include "core/functions/memo.h"
#include "core/functions/scalar/operators.h"
#include "core/functions/scalar/re2.h"
#include "core/functions/signature.h"
#include "core/functions/unicode.h"
#include "orrery/error.h"

namespace orrery::functions {
namespace {

/// A pattern in the two forms that it can be matched in.
struct Translation {
    std::vector<std::string> literals{""};  ///< The text before, between and after the % signs.
    bool needs_regex = false;               ///< Whether it has wildcards that `literals` cannot express.
    std::string regex;
};

class Translator {
public:
    Translator(std::string_view pattern, std::string_view escape) : rest_(pattern), escape_(escape) {}

    /// Nothing if the escape is several characters, or the pattern ends in the middle of an escape.
    std::optional<Translation> translate() && {
        if (count_characters(escape_) > 1) return std::nullopt;
        while (!rest_.empty()) {
            if (take(escape_)) {
                if (rest_.empty()) return std::nullopt;
                add_literal(take_first(rest_));
            } else if (take("%")) {
                out_.literals.emplace_back();
                out_.regex += ".*";
            } else if (take("_")) {
                add_wildcard(".");
            } else if (!take_class()) {
                add_literal(take_first(rest_));
            }
        }
        return std::move(out_);
    }

private:
    static std::string quoted(char32_t character) { return fmt::format("\\x{{{:x}}}", std::uint32_t{character}); }

    bool take(std::string_view token) {
        if (token.empty() || !rest_.starts_with(token)) return false;
        rest_.remove_prefix(token.size());
        return true;
    }

    void add_literal(char32_t character) {
        append_character(character, out_.literals.back());
        out_.regex += quoted(character);
    }

    void add_wildcard(std::string_view regex) {
        out_.needs_regex = true;
        out_.regex += regex;
    }

    char32_t take_class_member() {
        if (rest_.size() > escape_.size()) take(escape_);
        return take_first(rest_);
    }

    /// Takes `[abc]`, `[a-f]` or `[^a-f]`. A bracket that is never closed is ordinary text.
    bool take_class() {
        const std::string_view start = rest_;
        if (!may_close_class_ || !take("[")) return false;
        const bool is_negated = !rest_.starts_with("^]") && take("^");
        std::string ranges;
        for (bool is_first = true; !rest_.empty(); is_first = false) {
            const char32_t low = take_class_member();
            const bool is_range = rest_.size() > 1 && !rest_.starts_with("-]") && take("-");
            const char32_t high = is_range ? take_class_member() : low;
            if (low <= high) ranges += quoted(low) + '-' + quoted(high);
            if (!take("]")) continue;
            if (is_first && low == high && !is_negated) {
                add_literal(low);
            } else if (ranges.empty()) {
                add_wildcard(is_negated ? "." : R"([^\s\S])");
            } else {
                add_wildcard(fmt::format("[{}{}]", is_negated ? "^" : "", ranges));
            }
            return true;
        }
        rest_ = start;
        may_close_class_ = false;
        return false;
    }

    std::string_view rest_;
    std::string_view escape_;
    bool may_close_class_ = true;
    Translation out_;
};

class LikePattern {
public:
    explicit LikePattern(Translation translation) : literals_(std::move(translation.literals)) {
        if (!translation.needs_regex) return;
        RE2::Options options(RE2::Quiet);
        options.set_dot_nl(true);
        regex_ = std::make_unique<RE2>(translation.regex, options);
        if (!regex_->ok()) throw Error(Status::BadRequest, "a LIKE pattern is too long to compile");
    }

    bool matches(std::string_view text) const {
        if (regex_) return RE2::FullMatch(for_re2(text), *regex_);
        const std::string& first = literals_.front();
        if (literals_.size() == 1) return text == first;
        if (!text.starts_with(first)) return false;
        text.remove_prefix(first.size());
        // The earliest occurrence leaves the most room for the rest, so there is nothing to go back on.
        for (const std::string& inner : std::span(literals_).subspan(1, literals_.size() - 2)) {
            const std::size_t at = find_bytes(text, inner);
            if (at == std::string_view::npos) return false;
            text.remove_prefix(at + inner.size());
        }
        return text.ends_with(literals_.back());
    }

private:
    std::vector<std::string> literals_;
    std::unique_ptr<RE2> regex_;
};

std::optional<bool> is_like(std::string_view text, std::string_view pattern, std::optional<std::string_view> escape,
                            CallContext& context) {
    using Compiled = std::optional<LikePattern>;
    const Compiled& compiled = context.cache<Memo<Compiled>>().get(
        pattern, escape.value_or(""), [&] { return Compiled(Translator(pattern, escape.value_or("")).translate()); });
    return compiled ? std::optional(compiled->matches(text)) : std::nullopt;
}

}  // namespace

constinit const Function operators::like = scalar<is_like>("LIKE").means(Meaning::Pattern);

std::optional<LikePrefix> prefix_of_like_pattern(std::string_view pattern, std::string_view escape) {
    std::optional<Translation> translation = Translator(pattern, escape).translate();
    if (!translation) return std::nullopt;
    if (translation->needs_regex) return LikePrefix{"", false};
    return LikePrefix{std::move(translation->literals.front()), translation->literals.size() == 1};
}

}  // namespace orrery::functions
