#pragma once

// The arithmetic of ORDER BY RANK.
//
// A BM25 score depends on every text in the container, so scoring takes two steps. First each text is reduced to its
// TermCounts, which are added to the CorpusStatistics. Then a Bm25 of those statistics scores each text.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/functions/function.h"
#include "core/functions/search/language.h"

namespace orrery::functions {

/// The stems of one word, or of several that follow each other.
using Phrase = std::vector<std::string>;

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
        std::string stems;  ///< The stem of a word, or `spell_stems` of a phrase.
        Phrase phrase;
        std::size_t number;  ///< That of the first argument with these stems.
    };

    /// `terms` is an array. One that is no string, or has no word, is passed over.
    SearchTerms(json::Value terms, Language language, CallContext& context);

    /// Anything but a string is an empty text.
    TermCounts count_in(json::Value text, CallContext& context) const;
    /// Sorted by their stems, which puts the phrases first, and without repeats.
    const std::vector<Term>& terms() const { return terms_; }
    std::vector<Phrase> phrases() const;
    Language language() const { return language_; }

private:
    Language language_;
    std::vector<Term> terms_;
};

struct CorpusStatistics {
    void add(const TermCounts& text);
    void merge(const CorpusStatistics& other);

    std::uint64_t text_count = 0;  ///< Anything but a string counts as an empty text.
    std::uint64_t word_count = 0;
    std::vector<std::uint64_t> texts_with_term{};  ///< In the order of `SearchTerms::terms`.
};

/// Scores the texts of a corpus. Larger is more relevant, and 0 means no match.
class Bm25 {
public:
    Bm25() = default;
    explicit Bm25(const CorpusStatistics& corpus);

    /// The sum of what each term adds, in their order.
    double score(const TermCounts& text) const;
    /// What a term adds for a text of `length` words. It rises with `occurrences` and falls with `length`.
    double score(std::size_t term, std::uint32_t occurrences, std::uint32_t length) const;

private:
    double text_count_ = 0;
    double word_count_ = 0;
    std::vector<double> rarities_;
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
