#include <algorithm>

#include "core/functions/families.h"
#include "core/functions/search/text_analyser.h"
#include "core/functions/signature.h"
#include "core/functions/unicode.h"

namespace orrery::functions {
namespace {

constexpr std::int64_t max_distance = 2;

/// A word or phrase to look for: a string, or `{"term": string, "distance": edits}`.
struct Term {
    static std::optional<Term> from(json::Value value) {
        if (value.is_string()) return Term{value.as_string(), 0};
        const json::Value text = value.member("term");
        const json::Value distance = value.member("distance");
        const std::int64_t edits = distance.is_defined() ? distance.to_integer().value_or(-1) : 0;
        if (!text.is_string() || edits < 0 || edits > max_distance) return std::nullopt;
        return Term{text.as_string(), static_cast<std::size_t>(edits)};
    }

    std::string_view text;
    std::size_t edits;
};

/// Each stem with a space on either side, so that looking for a phrase is one substring search, in linear time.
std::string spell_stems(const std::vector<Word>& words) {
    std::string stems = " ";
    for (const Word& word : words) stems.append(word.stem).push_back(' ');
    return stems;
}

/// A text that has been analysed, ready to be searched for any number of terms.
class SearchedText {
public:
    SearchedText(std::string_view text, CallContext& context)
        : context_(context), words_(analyse(text)), stems_(spell_stems(words_)) {}

    bool has(Term term) const {
        context_.tick();
        const std::vector<Word> phrase = analyse(term.text);
        if (phrase.empty()) return false;
        if (term.edits == 0) return find_bytes(stems_, spell_stems(phrase)) != std::string_view::npos;

        // A misspelt word may stem differently, so it is also compared as written.
        const auto is_close = [&](const Word& word, const Word& wanted) {
            context_.tick();
            return within_edits(word.stem, wanted.stem, term.edits) ||
                   within_edits(word.written, wanted.written, term.edits);
        };
        return std::search(words_.begin(), words_.end(), phrase.begin(), phrase.end(), is_close) != words_.end();
    }

private:
    std::vector<Word> analyse(std::string_view text) const {
        return context_.cache<TextAnalyser>().analyse(text, context_.arena());
    }

    CallContext& context_;
    std::vector<Word> words_;
    std::string stems_;
};

bool contains(std::string_view text, Term term, CallContext& context) {
    return SearchedText(text, context).has(term);
}

template <Quantifier quantifier>
std::optional<bool> contains_several(std::string_view text, Arguments terms, CallContext& context) {
    const SearchedText searched(text, context);
    return quantify<quantifier, Term>(terms, [&](Term term) { return searched.has(term); });
}

constexpr Function rows[] = {
    scalar<contains>("FullTextContains", "text, term", "Whether the word or phrase occurs in the text."),
    scalar<contains_several<Quantifier::All>>("FullTextContainsAll", "text, term, ...", "Whether every term occurs."),
    scalar<contains_several<Quantifier::Any>>("FullTextContainsAny", "text, term, ...", "Whether some term occurs."),
    Function{"FullTextScore", 2, any_number, nullptr, "path, term, ...",
             "BM25 relevance (k1 = 1.2, b = 0.75). Only in `ORDER BY RANK`.", Purity::Pure, Role::Scoring}
        .means(Meaning::TextScore),
    Function{"RRF", 2, any_number, nullptr, "score, score, ...[, weights]",
             "Merges rankings by summing `weight / (60 + rank)`. Only in `ORDER BY RANK`.", Purity::Pure, Role::Scoring}
        .means(Meaning::RankFusion),
};

}  // namespace

constinit const Family full_text_family = {
    "Full-text search", rows,
    "Text is split into words, case and common words such as \"the\" are dropped, and each word is cut to its English "
    "stem, so `bicycles` finds `Bicycle`. In the tests below, `{\"term\": \"bycicle\", \"distance\": 2}` allows up to "
    "two edits in each word."};

}  // namespace orrery::functions
