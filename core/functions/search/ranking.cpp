#include "core/functions/search/ranking.h"

#include <algorithm>
#include <cmath>

#include <boost/sort/pdqsort/pdqsort.hpp>

#include "core/functions/call_context.h"
#include "core/functions/search/text_analyser.h"
#include "core/functions/unicode.h"

namespace orrery::functions {
namespace {

constexpr double saturation = 1.2;       ///< BM25's k1: how soon further occurrences stop mattering.
constexpr double length_penalty = 0.75;  ///< BM25's b.
constexpr double rank_offset = 60;

std::vector<Word> words_of(json::Value text, Language language, CallContext& context) {
    if (!text.is_string()) return {};
    return TextAnalyser::of(language, context).analyse(text.as_string(), context.arena());
}

/// Both are from `spell_stems`. Occurrences that overlap count once, which keeps the time linear.
std::uint32_t count_phrase(std::string_view text, std::string_view phrase) {
    std::uint32_t count = 0;
    for (std::size_t at = find_bytes(text, phrase); at != text.npos; at = find_bytes(text, phrase)) {
        ++count;
        text.remove_prefix(at + phrase.size() - 1);  // The last space also begins the next word.
    }
    return count;
}

}  // namespace

SearchTerms::SearchTerms(json::Value terms, Language language, CallContext& context) : language_(language) {
    for (std::size_t number = 0; number < terms.size(); ++number) {
        const std::vector<Word> words = words_of(terms.element(number), language, context);
        if (words.empty()) continue;
        terms_.push_back(
            {words.size() == 1 ? std::string(words.front().stem) : spell_stems(words), stems_of(words), number});
    }
    std::ranges::stable_sort(terms_, {}, &Term::stems);
    terms_.erase(std::ranges::unique(terms_, {}, &Term::stems).begin(), terms_.end());
}

std::vector<Phrase> SearchTerms::phrases() const {
    std::vector<Phrase> phrases;
    for (const Term& term : terms_) phrases.push_back(term.phrase);
    return phrases;
}

TermCounts SearchTerms::count_in(json::Value text, CallContext& context) const {
    const json::Arena::Mark mark = context.arena().mark();
    const std::vector<Word> words = words_of(text, language_, context);
    TermCounts counts{.length = static_cast<std::uint32_t>(words.size())};
    const auto add = [&](std::vector<Term>::const_iterator term, std::uint32_t occurrences) {
        if (occurrences == 0) return;
        counts.occurrences.resize(terms_.size());
        counts.occurrences[static_cast<std::size_t>(term - terms_.begin())] += occurrences;
    };
    for (const Word& word : words) {
        const auto found = std::ranges::lower_bound(terms_, word.stem, std::less(), &Term::stems);
        if (found != terms_.end() && found->stems == word.stem) add(found, 1);
    }
    std::string stems;
    for (auto phrase = terms_.begin(); phrase != terms_.end() && phrase->stems.starts_with(' '); ++phrase) {
        context.tick();
        if (stems.empty()) stems = spell_stems(words);
        add(phrase, count_phrase(stems, phrase->stems));
    }
    context.arena().rewind(mark);
    return counts;
}

void CorpusStatistics::add(const TermCounts& text) {
    ++text_count;
    word_count += text.length;
    texts_with_term.resize(std::max(texts_with_term.size(), text.occurrences.size()));
    for (std::size_t i = 0; i < text.occurrences.size(); ++i) texts_with_term[i] += text.occurrences[i] > 0 ? 1 : 0;
}

void CorpusStatistics::merge(const CorpusStatistics& other) {
    text_count += other.text_count;
    word_count += other.word_count;
    texts_with_term.resize(std::max(texts_with_term.size(), other.texts_with_term.size()));
    for (std::size_t i = 0; i < other.texts_with_term.size(); ++i) texts_with_term[i] += other.texts_with_term[i];
}

// A text may have been written after the statistics were taken, so they may count no word.
Bm25::Bm25(const CorpusStatistics& corpus)
    : text_count_(static_cast<double>(corpus.text_count)),
      word_count_(static_cast<double>(std::max<std::uint64_t>(corpus.word_count, 1))) {
    for (const std::uint64_t count : corpus.texts_with_term) {
        const auto with_term = static_cast<double>(count);
        rarities_.push_back(std::log1p((text_count_ - with_term + 0.5) / (with_term + 0.5)));
    }
}

double Bm25::score(const TermCounts& text) const {
    double total = 0;
    for (std::size_t term = 0; term < text.occurrences.size(); ++term)
        total += score(term, text.occurrences[term], text.length);
    return total;
}

double Bm25::score(std::size_t term, std::uint32_t occurrences, std::uint32_t length) const {
    assert(term < rarities_.size());
    const double relative_length = length * text_count_ / word_count_;
    const double damping = saturation * (1 - length_penalty + length_penalty * relative_length);
    return rarities_[term] * occurrences * (saturation + 1) / (occurrences + damping);
}

std::vector<double> fuse_ranks(std::span<const ScoreColumn> columns) {
    std::vector<double> fused(columns.empty() ? 0 : columns.front().scores.size());
    std::vector<std::pair<double, std::size_t>> ranked;
    for (const ScoreColumn& column : columns) {
        assert(column.scores.size() == fused.size());
        const double sign = column.larger_is_better == (column.weight >= 0) ? -1 : 1;
        ranked.clear();
        for (const double score : column.scores) ranked.emplace_back(sign * score, ranked.size());
        const auto unscored = std::ranges::partition(ranked, [](const auto& row) { return !std::isnan(row.first); });
        // Most texts score 0, and this sort is quick on runs of equal keys.
        boost::sort::pdqsort(ranked.begin(), unscored.begin(),
                             [](const auto& left, const auto& right) { return left.first < right.first; });
        double rank = 1;
        for (auto row = ranked.begin(); row != ranked.end(); ++row) {
            if (row != ranked.begin() && row <= unscored.begin() && std::prev(row)->first != row->first) ++rank;
            fused[row->second] += std::abs(column.weight) / (rank_offset + rank);
        }
    }
    return fused;
}

}  // namespace orrery::functions
