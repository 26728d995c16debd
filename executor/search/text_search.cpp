#include "executor/search/text_search.h"

#include <algorithm>

#include "store/search/text_index.h"

namespace orrery::executor {
namespace {

using functions::Phrase;
using functions::TextCall;
using json::Tag;
using store::search::Posting;
using store::search::TextIndex;
using store::search::TextLengths;

/// An index goes through a word's positions once for each place that it has in a phrase. A scan's time stays linear.
constexpr std::size_t max_phrase_words = 16;

bool suits_index(const Phrase& phrase) {
    return phrase.size() <= max_phrase_words;
}

/// Calls `visit(row, posting)` for each of `entries` that has a posting. A batch may have only a few of the entries of
/// a tile, and a loop within a loop goes through the same ones again.
template <typename Visit>
void for_each_hit(std::span<const Posting> postings, Selection entries, const Visit& visit) {
    if (postings.empty()) return;
    const auto seek = [&](Index entry) { return std::ranges::lower_bound(postings, entry, {}, &Posting::entry); };
    auto posting = seek(entries[0]);
    if (entries.is_range()) {
        for (; posting != postings.end() && posting->entry - entries[0] < entries.size(); ++posting)
            visit(posting->entry - entries[0], *posting);
        return;
    }
    for (std::size_t row = 0; row < entries.size(); ++row) {
        if (row > 0 && entries[row] < entries[row - 1]) posting = seek(entries[row]);
        while (posting != postings.end() && posting->entry < entries[row]) ++posting;
        if (posting != postings.end() && posting->entry == entries[row]) visit(row, *posting);
    }
}

template <typename Entry>
Entry* make_filled(std::size_t size, Entry value, json::Arena& arena) {
    Entry* entries = arena.allocate_array<Entry>(size);
    std::fill_n(entries, size, value);
    return entries;
}

class TextSearch final : public IndexedCall {
public:
    TextSearch(const planner::Term& text, TextCall call) : IndexedCall(text), call_(std::move(call)) {}

    std::optional<Vector> values(const Place& place, Workspace& workspace) const override {
        TextIndex* index = place.documents->text_index(place.path, call_.language);
        if (index == nullptr) return std::nullopt;
        const Vector found = call_.kind == TextCall::Kind::WordCount ? count_words(*index, place.entries, workspace)
                             : call_.kind == TextCall::Kind::Score ? Vector::of(score(*index, place.entries, workspace))
                                                                   : contains(*index, place.entries, workspace);
        return index->is_damaged() ? std::nullopt : std::optional(found);
    }

    std::optional<Bounds> bounds(const Place& place, double cutoff, Workspace& workspace) const override {
        TextIndex* index = place.documents->text_index(place.path, call_.language);
        if (index == nullptr || call_.kind != TextCall::Kind::Score) return std::nullopt;
        const double* scores =
            best_score(*index, workspace) < cutoff ? nullptr : score(*index, place.entries, workspace);
        return index->is_damaged() ? std::nullopt : std::optional(Bounds{scores, scores});
    }

private:
    static Vector count_words(TextIndex& index, Selection entries, Workspace& workspace) {
        const TextLengths lengths = index.lengths();
        double* counts = workspace.arena.allocate_array<double>(entries.size());
        entries.for_each([=](std::size_t row, std::size_t entry) { counts[row] = lengths[entry]; });
        return Vector::of(counts);
    }

    Vector contains(TextIndex& index, Selection entries, Workspace& workspace) const {
        const bool needs_all = call_.kind == TextCall::Kind::ContainsAll && call_.phrases.size() > 1;
        const std::size_t last = call_.phrases.size() - 1;
        Tag* results = make_filled(entries.size(), Tag::False, workspace.arena);
        std::uint32_t* found = needs_all ? make_filled<std::uint32_t>(entries.size(), 0, workspace.arena) : nullptr;
        for (const Phrase& phrase : call_.phrases) {
            workspace.tick();
            const std::span<const Posting> postings = index.postings(phrase);
            if (needs_all && postings.empty()) break;
            for_each_hit(postings, entries, [=](std::size_t row, const Posting& /*posting*/) {
                if (found == nullptr || found[row]++ == last) results[row] = Tag::True;
            });
        }
        if (!index.has_only_texts()) {
            entries.for_each([=, lengths = index.lengths()](std::size_t row, std::size_t entry) {
                if (!lengths.is_text(entry)) results[row] = Tag::Undefined;
            });
        }
        return Vector::of(results);
    }

    /// It adds up the terms in the order in which a scan does, so the scores are the same to the last bit.
    const double* score(TextIndex& index, Selection entries, Workspace& workspace) const {
        const TextLengths lengths = index.lengths();
        double* scores = make_filled(entries.size(), 0.0, workspace.arena);
        for (std::size_t term = 0; term < call_.phrases.size(); ++term) {
            workspace.tick();
            for_each_hit(index.postings(call_.phrases[term]), entries, [&](std::size_t row, const Posting& posting) {
                scores[row] += call_.bm25.score(term, posting.occurrences, lengths[posting.entry]);
            });
        }
        return scores;
    }

    /// No text of the index scores higher.
    double best_score(TextIndex& index, Workspace& workspace) const {
        double total = 0;
        for (std::size_t term = 0; term < call_.phrases.size(); ++term) {
            workspace.tick();
            double best = 0;
            for (const auto [occurrences, length] : index.impacts(call_.phrases[term]))
                best = std::max(best, call_.bm25.score(term, occurrences, length));
            total += best;
        }
        return total;
    }

    TextCall call_;
};

}  // namespace

std::unique_ptr<IndexedCall> make_text_search(const planner::Term& text, TextCall call) {
    if (!std::ranges::all_of(call.phrases, suits_index)) return nullptr;
    return std::make_unique<TextSearch>(text, std::move(call));
}

bool add_from_index(const Place& place, const functions::SearchTerms& terms, functions::CorpusStatistics& statistics,
                    Workspace& workspace) {
    if (!std::ranges::all_of(terms.terms(), suits_index, &functions::SearchTerms::Term::phrase)) return false;
    TextIndex* index = place.documents->text_index(place.path, terms.language());
    if (index == nullptr) return false;

    const Selection entries = place.entries;
    const bool is_whole = entries.is_range() && entries.size() == index->entry_count();
    functions::CorpusStatistics found{.text_count = entries.size(), .word_count = is_whole ? index->word_count() : 0};
    if (!is_whole) {
        entries.for_each([&, lengths = index->lengths()](std::size_t /*row*/, std::size_t entry) {
            found.word_count += lengths[entry];
        });
    }
    for (const functions::SearchTerms::Term& term : terms.terms()) {
        workspace.tick();
        std::uint64_t& count = found.texts_with_term.emplace_back(is_whole ? index->count_texts(term.phrase) : 0);
        if (!is_whole)
            for_each_hit(index->postings(term.phrase), entries, [&](std::size_t, const Posting&) { ++count; });
    }
    if (index->is_damaged()) return false;
    statistics.merge(found);
    return true;
}

}  // namespace orrery::executor
