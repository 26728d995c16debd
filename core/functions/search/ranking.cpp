#include "core/functions/search/ranking.h"

#include <algorithm>
#include <cmath>
#include <numeric>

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

SearchTerms::SearchTerms(Arguments terms, Language language, CallContext& context) : language_(language) {
    for (std::size_t number = 0; number < terms.size(); ++number) {
        const std::vector<Word> words = words_of(terms[number], language, context);
        if (words.empty()) continue;
        terms_.push_back({words.size() == 1 ? std::string(words.front().stem) : spell_stems(words), number});
    }
    std::ranges::stable_sort(terms_, {}, &Term::stems);
    terms_.erase(std::ranges::unique(terms_, {}, &Term::stems).begin(), terms_.end());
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
    ++text_count_;
    word_count_ += text.length;
    texts_with_term_.resize(std::max(texts_with_term_.size(), text.occurrences.size()));
    for (std::size_t i = 0; i < text.occurrences.size(); ++i) texts_with_term_[i] += text.occurrences[i] > 0 ? 1 : 0;
}

void CorpusStatistics::merge(const CorpusStatistics& other) {
    text_count_ += other.text_count_;
    word_count_ += other.word_count_;
    texts_with_term_.resize(std::max(texts_with_term_.size(), other.texts_with_term_.size()));
    for (std::size_t i = 0; i < other.texts_with_term_.size(); ++i) texts_with_term_[i] += other.texts_with_term_[i];
}

double CorpusStatistics::score(const TermCounts& text) const {
    assert(text.occurrences.size() <= texts_with_term_.size());
    if (text.occurrences.empty()) return 0;
    const auto texts = static_cast<double>(text_count_);
    const double relative_length = text.length * texts / static_cast<double>(word_count_);
    const double damping = saturation * (1 - length_penalty + length_penalty * relative_length);
    double total = 0;
    for (std::size_t i = 0; i < text.occurrences.size(); ++i) {
        const auto with_term = static_cast<double>(texts_with_term_[i]);
        const double rarity = std::log1p((texts - with_term + 0.5) / (with_term + 0.5));
        const double occurrences = text.occurrences[i];
        total += rarity * occurrences * (saturation + 1) / (occurrences + damping);
    }
    return total;
}

std::vector<double> fuse_ranks(std::span<const ScoreColumn> columns) {
    std::vector<double> fused(columns.empty() ? 0 : columns.front().scores.size());
    std::vector<std::size_t> rows(fused.size());
    std::iota(rows.begin(), rows.end(), 0);
    for (const ScoreColumn& column : columns) {
        assert(column.scores.size() == fused.size());
        const bool is_descending = column.larger_is_better == (column.weight >= 0);
        const auto ranks_before = [&](std::size_t first_row, std::size_t second_row) {
            const double first = column.scores[first_row];
            const double second = column.scores[second_row];
            if (std::isnan(second)) return !std::isnan(first);
            return is_descending ? first > second : first < second;
        };
        std::sort(rows.begin(), rows.end(), ranks_before);
        double rank = 1;
        for (std::size_t i = 0; i < rows.size(); ++i) {
            if (i > 0 && ranks_before(rows[i - 1], rows[i])) ++rank;
            fused[rows[i]] += std::abs(column.weight) / (rank_offset + rank);
        }
    }
    return fused;
}

}  // namespace orrery::functions
