#pragma once

// The arithmetic of ORDER BY RANK.
//
// A BM25 score depends on every text in the container, so scoring takes two steps. First each text is reduced to its
// TermCounts, which are added to the CorpusStatistics. Then the statistics score each record.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/functions/function.h"
#include "core/functions/search/language.h"

namespace orrery::functions {

/// All that scoring needs to know about one text.
struct TermCounts {
    std::uint32_t length = 0;                ///< In words, without stop words.
    std::vector<std::uint32_t> occurrences;  ///< Of each search term; empty when none occurs.
};

/// The terms of one FullTextScore call, analysed once. Safe to share between threads.
class SearchTerms {
public:
    /// A word, or a phrase: a term of several words is scored as one, and occurs only where they follow each other.
    struct Term {
        std::string stems;   ///< The stem of a word, or `spell_stems` of a phrase.
        std::size_t number;  ///< That of the first argument with these stems.
    };

    /// A term that is no string, or has no word, is passed over.
    SearchTerms(Arguments terms, Language language, CallContext& context);

    /// Anything but a string is an empty text.
    TermCounts count_in(json::Value text, CallContext& context) const;
    /// Sorted by their stems, which puts the phrases first, and without repeats.
    const std::vector<Term>& terms() const { return terms_; }

private:
    Language language_;
    std::vector<Term> terms_;
};

class CorpusStatistics {
public:
    CorpusStatistics() = default;
    /// Takes statistics that were gathered elsewhere. `texts_with_term` follows the order of `SearchTerms::terms`.
    CorpusStatistics(std::uint64_t text_count, std::uint64_t word_count, std::vector<std::uint64_t> texts_with_term)
        : text_count_(text_count), word_count_(word_count), texts_with_term_(std::move(texts_with_term)) {}

    void add(const TermCounts& text);
    void merge(const CorpusStatistics& other);

    /// The BM25 score of a text that has been added. Larger is more relevant, and 0 means no match.
    double score(const TermCounts& text) const;

private:
    std::uint64_t text_count_ = 0;
    std::uint64_t word_count_ = 0;
    std::vector<std::uint64_t> texts_with_term_;
};

/// One scoring function's score for each row. NaN stands for no score, and ranks last.
struct ScoreColumn {
    std::span<const double> scores;
    bool larger_is_better = true;
    double weight = 1;  ///< A negative weight reverses the column's order.
};

/// Reciprocal-rank fusion of columns of one length: a score for each row, where larger is better.
/// Ranks count from 1, and rows with equal scores share one.
std::vector<double> fuse_ranks(std::span<const ScoreColumn> columns);

}  // namespace orrery::functions
