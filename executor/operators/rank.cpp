#include "executor/operators/rank.h"

#include <algorithm>
#include <cmath>

#include <boost/unordered/unordered_flat_map.hpp>

#include "core/functions/search/ranking.h"
#include "executor/search/text_search.h"

namespace orrery::executor {
namespace {

using json::Value;

std::int64_t item_number(const Vector& numbers, std::size_t row) {
    return *numbers[row].to_integer();
}

Vector item_numbers(Batch& batch, json::Arena& arena) {
    const Variable item = batch.find(item_slot, arena);
    return static_cast<Items&>(*item.documents).numbers(item.entries, arena);
}

functions::TermCounts count_terms(const functions::SearchTerms& terms, Value text, Workspace& workspace) {
    workspace.tick();
    return terms.count_in(text, workspace.calls);
}

/// Gathers the statistics of the texts that one thread reads.
struct WordCounter {
    WordCounter(Pipeline& rows, const planner::Ranking::Scorer& of, const functions::SearchTerms& wanted)
        : pipeline(rows), scorer(of), terms(wanted) {}

    void consume() {
        std::optional<Vector> texts;
        const auto read = [&](Batch& rows) {
            const auto place = scorer.has_index ? pipeline.evaluator.place_of(*scorer.subject, rows) : std::nullopt;
            const bool is_added = place && add_from_index(*place, terms, corpus, pipeline.workspace);
            texts = is_added ? std::nullopt : std::optional(pipeline.evaluator.evaluate(*scorer.subject, rows));
        };
        while (const Batch* batch = pipeline.output.next(read)) {
            for (std::size_t row = 0; texts && row < batch->size(); ++row)
                corpus.add(count_terms(terms, (*texts)[row], pipeline.workspace));
        }
    }
    void finish() {}

    Pipeline& pipeline;
    const planner::Ranking::Scorer& scorer;
    const functions::SearchTerms& terms;
    functions::CorpusStatistics corpus;
};

/// One scoring function, ready to score rows. Safe to share between threads.
class Score {
public:
    Score(Execution& execution, const planner::Ranking::Scorer& scorer, ItemScanner& items)
        : subject_(*scorer.subject) {
        if (!scorer.search_terms) return;
        Workspace workspace(execution);
        const functions::SearchTerms& terms =
            terms_.emplace(*execution.bindings.value_of(*scorer.search_terms), scorer.language, workspace.calls);

        functions::CorpusStatistics corpus{.texts_with_term = std::vector<std::uint64_t>(terms.terms().size())};
        for (const auto& counted : drain<WordCounter>(execution, {items.scan_all()}, scorer, terms))
            corpus.merge(counted->corpus);
        bm25_ = functions::Bm25(corpus);
        if (scorer.has_index)
            index =
                make_text_search(subject_, {functions::TextCall::Kind::Score, scorer.language, terms.phrases(), bm25_});
    }

    /// A row without a score gets NaN.
    const double* of(Batch& batch, Evaluator& evaluator) const {
        if (const std::optional<Place> place = index ? evaluator.place_of(subject_, batch) : std::nullopt) {
            if (const std::optional<Vector> scores = index->values(*place, evaluator.workspace))
                return scores->numbers();
        }
        const Vector subjects = evaluator.evaluate(subject_, batch);
        double* scores = evaluator.arena.allocate_array<double>(batch.size());
        for (std::size_t row = 0; row < batch.size(); ++row) {
            const Value subject = subjects[row];
            scores[row] = terms_ ? bm25_.score(count_terms(*terms_, subject, evaluator.workspace))
                                 : (subject.is_number() ? subject.as_number() : std::nan(""));
        }
        return scores;
    }

    std::shared_ptr<const IndexedCall> index;

private:
    const planner::Term& subject_;
    std::optional<functions::SearchTerms> terms_;
    functions::Bm25 bm25_;
};

/// Each function's score for the rows that one thread has read.
struct ScoreTable {
    ScoreTable(Pipeline& rows, const std::vector<Score>& functions)
        : pipeline(rows), scores(functions), columns(functions.size()) {}

    void consume() {
        std::vector<const double*> computed(scores.size());
        const auto compute = [&](Batch& batch) {
            for (std::size_t i = 0; i < scores.size(); ++i) computed[i] = scores[i].of(batch, pipeline.evaluator);
        };
        while (Batch* batch = pipeline.output.next(compute)) {
            const Vector numbers = item_numbers(*batch, pipeline.workspace.arena);
            for (std::size_t row = 0; row < batch->size(); ++row) items.push_back(item_number(numbers, row));
            for (std::size_t i = 0; i < scores.size(); ++i)
                columns[i].insert(columns[i].end(), computed[i], computed[i] + batch->size());
            pipeline.workspace.arena.require(items.size() * (scores.size() + 2) * sizeof(double));
        }
    }
    void finish() {}

    Pipeline& pipeline;
    const std::vector<Score>& scores;
    std::vector<std::int64_t> items;
    std::vector<std::vector<double>> columns;
};

/// The fused score of each item, by its number.
using FusedScores = boost::unordered_flat_map<std::int64_t, double>;

FusedScores fuse(Execution& execution, const PipelinePlan& rows, const std::vector<Score>& scores,
                 const planner::TermPtr& weights) {
    const auto tables = drain<ScoreTable>(execution, rows, scores);
    ScoreTable& all = *tables.front();
    for (const auto& part : std::span(tables).subspan(1)) {
        all.items.insert(all.items.end(), part->items.begin(), part->items.end());
        for (std::size_t i = 0; i < scores.size(); ++i)
            all.columns[i].insert(all.columns[i].end(), part->columns[i].begin(), part->columns[i].end());
    }

    std::vector<functions::ScoreColumn> columns;
    for (std::size_t i = 0; i < scores.size(); ++i) {
        columns.push_back({.scores = all.columns[i],
                           .weight = weights ? execution.bindings.value_of(*weights)->element(i).as_number() : 1});
    }
    const std::vector<double> totals = functions::fuse_ranks(columns);
    FusedScores fused(totals.size());
    for (std::size_t row = 0; row < totals.size(); ++row) fused.emplace(all.items[row], totals[row]);
    return fused;
}

}  // namespace

Scorer prepare_rank(Execution& execution, OperatorNumber number, ItemScanner& items) {
    const planner::Ranking& ranking = std::get<planner::Rank>(execution.plan.physical->operators[number]).ranking;
    std::vector<Score> scores;
    for (const planner::Ranking::Scorer& scorer : ranking.scorers) scores.emplace_back(execution, scorer, items);
    if (scores.size() == 1) {
        const Score& only = scores.front();
        return {[only](Batch& batch, Evaluator& evaluator) { return Vector::of(only.of(batch, evaluator)); },
                only.index};
    }

    return {[fused = fuse(execution, {items.scan({}), 1, number}, scores, ranking.weights)](Batch& batch,
                                                                                            Evaluator& evaluator) {
        const Vector numbers = item_numbers(batch, evaluator.arena);
        Value* out = evaluator.arena.allocate_array<Value>(batch.size());
        for (std::size_t row = 0; row < batch.size(); ++row) {
            // A volatile filter may pass a row now that it did not pass before.
            const auto found = fused.find(item_number(numbers, row));
            out[row] = found != fused.end() ? Value::number(found->second) : Value();
        }
        return Vector::of(out);
    }};
}

}  // namespace orrery::executor
