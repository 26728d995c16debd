#include <algorithm>

#include "core/functions/families.h"
#include "core/functions/search/plan_functions.h"
#include "core/functions/search/ranking.h"
#include "core/functions/search/text_analyser.h"
#include "core/functions/search/text_call.h"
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

/// A text that has been analysed, ready to be searched for any number of terms.
class SearchedText {
public:
    SearchedText(std::string_view text, Language language, CallContext& context)
        : context_(context),
          analyser_(TextAnalyser::of(language, context)),
          words_(analyse(text)),
          stems_(spell_stems(words_)) {}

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
    std::vector<Word> analyse(std::string_view text) const { return analyser_.analyse(text, context_.arena()); }

    CallContext& context_;
    TextAnalyser& analyser_;
    std::vector<Word> words_;
    std::string stems_;
};

template <Language language>
bool contains(std::string_view text, Term term, CallContext& context) {
    return SearchedText(text, language, context).has(term);
}

template <Language language, Quantifier quantifier>
std::optional<bool> contains_several(std::string_view text, Arguments terms, CallContext& context) {
    const SearchedText searched(text, language, context);
    return quantify<quantifier, Term>(terms, [&](Term term) { return searched.has(term); });
}

template <Language language>
double count_words(json::Value text, CallContext& context) {
    return SearchTerms({}, language, context).count_in(text, context).length;
}

/// The arguments of `_FullTextScore` after the text.
struct GivenStatistics {
    /// `hit_counts` has, for each term, the number of texts that hold it.
    static std::optional<GivenStatistics> from(Arguments arguments, Language language, CallContext& context) {
        const json::Value terms = arguments[0];
        const json::Value hit_counts = arguments[3];
        const std::int64_t text_count = arguments[1].to_integer().value_or(-1);
        const std::int64_t word_count = arguments[2].to_integer().value_or(-1);
        if (!terms.is_array() || !hit_counts.is_array() || terms.size() != hit_counts.size() || text_count < 0 ||
            word_count < 0)
            return std::nullopt;
        SearchTerms search(terms, language, context);
        CorpusStatistics corpus{static_cast<std::uint64_t>(text_count), static_cast<std::uint64_t>(word_count)};
        for (const SearchTerms::Term& term : search.terms()) {
            const std::int64_t hits = hit_counts.element(term.number).to_integer().value_or(-1);
            if (hits < 0 || hits > text_count) return std::nullopt;
            corpus.texts_with_term.push_back(static_cast<std::uint64_t>(hits));
        }
        return GivenStatistics{std::move(search), Bm25(corpus)};
    }

    SearchTerms terms;
    Bm25 bm25;
};

template <Language language>
std::optional<double> score_with_statistics(json::Value text, json::Value terms, json::Value text_count,
                                            json::Value word_count, json::Value hit_counts, CallContext& context) {
    const auto given = GivenStatistics::from(std::array{terms, text_count, word_count, hit_counts}, language, context);
    return given ? std::optional(given->bm25.score(given->terms.count_in(text, context))) : std::nullopt;
}

/// The number of rows at the start of the table that are for query plans, and not of the family.
constexpr std::size_t plan_rows = 2;

template <Language language>
constexpr Function rows[] = {
    scalar<count_words<language>>("_FullTextWordCount", "text").means(Meaning::TextSearch),
    scalar<score_with_statistics<language>>("_FullTextScore", "text, terms, textCount, wordCount, hitCounts")
        .means(Meaning::TextSearch),
    scalar<contains<language>>("FullTextContains", "text, term", "Whether the word or phrase occurs in the text.")
        .means(Meaning::TextSearch),
    scalar<contains_several<language, Quantifier::All>>("FullTextContainsAll", "text, term, ...",
                                                        "Whether every term occurs.")
        .means(Meaning::TextSearch),
    scalar<contains_several<language, Quantifier::Any>>("FullTextContainsAny", "text, term, ...",
                                                        "Whether some term occurs.")
        .means(Meaning::TextSearch),
    Function{"FullTextScore", 2, any_number, nullptr, "path, term, ...",
             "BM25 relevance (k1 = 1.2, b = 0.75), of words and phrases. Only in `ORDER BY RANK`.", Purity::Pure,
             Role::Scoring}
        .means(Meaning::TextScore),
    Function{"RRF", 2, any_number, nullptr, "score, score, ...[, weights]",
             "Merges rankings by summing `weight / (60 + rank)`. Only in `ORDER BY RANK`.", Purity::Pure, Role::Scoring}
        .means(Meaning::RankFusion),
};

constexpr std::pair<std::string_view, TextCall::Kind> kinds_by_name[] = {
    {"_FullTextWordCount", TextCall::Kind::WordCount},    {"_FullTextScore", TextCall::Kind::Score},
    {"FullTextContains", TextCall::Kind::ContainsAll},    {"FullTextContainsAll", TextCall::Kind::ContainsAll},
    {"FullTextContainsAny", TextCall::Kind::ContainsAny},
};

constexpr std::span<const Function> tables[language_count] = {rows<Language::English>,    rows<Language::French>,
                                                              rows<Language::German>,     rows<Language::Italian>,
                                                              rows<Language::Portuguese>, rows<Language::Spanish>};

/// The call without its terms.
TextCall identify(const Function& search) {
    const auto has_it = [&](std::span<const Function> table) {
        return std::ranges::any_of(table, [&](const Function& row) { return &row == &search; });
    };
    const auto* named = std::ranges::find(kinds_by_name, search.name, [](const auto& kind) { return kind.first; });
    assert(named != std::end(kinds_by_name));
    return {named->second, static_cast<Language>(std::ranges::find_if(tables, has_it) - tables)};
}

}  // namespace

constinit const Function& text_word_count = rows<Language::English>[0];
constinit const Function& text_score = rows<Language::English>[1];

constinit const Family full_text_family = {
    "Full-text search", std::span(rows<Language::English>).subspan(plan_rows),
    "Text is split into words, case is dropped, and each word is cut to its stem, so `bicycles` finds `Bicycle`. The "
    "language is the one that the container's `fullTextPolicy` gives the path: `en-US`, which is the default, `de-DE`, "
    "`es-ES`, `fr-FR`, `it-IT`, `pt-BR` or `pt-PT`. In English, common words such as \"the\" are dropped too. In the "
    "tests below, `{\"term\": \"bycicle\", \"distance\": 2}` allows up to two edits in each word."};

std::optional<Language> find_language(std::string_view tag) {
    using enum Language;
    static constexpr std::pair<std::string_view, Language> subtags[] = {
        {"en", English}, {"fr", French}, {"de", German}, {"it", Italian}, {"pt", Portuguese}, {"es", Spanish}};
    for (const auto& [subtag, language] : subtags) {
        if (equal_ignoring_ascii_case(subtag, tag.substr(0, tag.find_first_of("-_")))) return language;
    }
    return std::nullopt;
}

const Function& in_language(const Function& search, Language language) {
    assert(search.meaning == Meaning::TextSearch);
    return tables[static_cast<std::size_t>(language)][static_cast<std::size_t>(&search - rows<Language::English>)];
}

std::optional<TextCall> describe_text_call(const Function& search, Arguments terms, CallContext& context) {
    TextCall call = identify(search);
    if (call.kind == TextCall::Kind::Score) {
        const std::optional<GivenStatistics> given = GivenStatistics::from(terms, call.language, context);
        if (!given) return std::nullopt;
        return TextCall{call.kind, call.language, given->terms.phrases(), given->bm25};
    }
    for (const json::Value value : terms) {
        const std::optional<Term> term = Term::from(value);
        if (!term || term->edits > 0) return std::nullopt;
        const json::Arena::Mark mark = context.arena().mark();
        call.phrases.push_back(stems_of(TextAnalyser::of(call.language, context).analyse(term->text, context.arena())));
        context.arena().rewind(mark);
    }
    return call;
}

}  // namespace orrery::functions
