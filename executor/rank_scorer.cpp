#include "executor/rank_scorer.h"

#include <algorithm>
#include <cmath>

#include "core/functions/search/ranking.h"
#include "executor/item_input.h"
#include "executor/parallel_scan.h"

namespace orrery::executor {
namespace {

using json::Value;
using Scorer = planner::Ranking::Scorer;

/// One scoring function, ready to score rows. Safe to share between threads.
class Score {
public:
    Score(Execution& execution, const Scorer& scorer) : subject_(*scorer.subject) {
        if (!scorer.search_terms) return;
        Evaluator evaluator(execution);
        std::vector<Value> terms;
        for (const Value term : evaluator.evaluate(*scorer.search_terms).elements()) terms.push_back(term);
        terms_.emplace(terms, evaluator.context);

        const planner::Block every_item{.input = planner::Block::Input::Items};
        const ItemRanges everywhere = locate(fan_out(), *execution.items.container, execution.items.scope);
        const auto partials = scan_into_partials(
            execution, every_item, *make_item_input(execution, every_item, everywhere, {}),
            [] { return std::make_unique<functions::CorpusStatistics>(); },
            [&](functions::CorpusStatistics& corpus, BlockRows& rows) {
                while (rows.next()) corpus.add(count_terms(rows.evaluator));
            });
        for (const auto& partial : partials) corpus_.merge(*partial);
    }

    /// NaN where the row has no score.
    double of(Evaluator& row) const {
        if (terms_) return corpus_.score(count_terms(row));
        const Value score = row.evaluate(subject_);
        return score.is_number() ? score.as_number() : std::nan("");
    }

private:
    functions::TermCounts count_terms(Evaluator& row) const {
        return terms_->count_in(row.evaluate(subject_), row.context);
    }

    const planner::Term& subject_;
    std::optional<functions::SearchTerms> terms_;
    functions::CorpusStatistics corpus_;
};

/// Each function's score for some rows.
struct ScoreTable {
    ScoreTable(support::MemoryBudget& budget, std::size_t functions) : claim(budget, "ranking"), columns(functions) {}

    support::MemoryClaim claim;
    std::vector<std::uint64_t> identities;
    std::vector<std::vector<double>> columns;
};

/// A row's identity and its score.
using FusedScore = std::pair<std::uint64_t, double>;

std::vector<FusedScore> fuse(Execution& execution, const ItemRanges& ranges, const std::vector<Score>& scores) {
    const planner::Block& block = execution.plan.root;
    const auto partials = scan_into_partials(
        execution, block, *make_item_input(execution, block, ranges, {}),
        [&] { return std::make_unique<ScoreTable>(execution.memory, scores.size()); },
        [&](ScoreTable& table, BlockRows& rows) {
            while (rows.next()) {
                table.claim.grow(2 * sizeof(double) * (scores.size() + 2));
                table.identities.push_back(rows.scan->identity());
                for (std::size_t i = 0; i < scores.size(); ++i)
                    table.columns[i].push_back(scores[i].of(rows.evaluator));
            }
        });
    ScoreTable& all = *partials.front();
    for (const auto& part : std::span(partials).subspan(1)) {
        all.identities.insert(all.identities.end(), part->identities.begin(), part->identities.end());
        for (std::size_t i = 0; i < scores.size(); ++i)
            all.columns[i].insert(all.columns[i].end(), part->columns[i].begin(), part->columns[i].end());
    }

    const planner::TermPtr& weights = execution.plan.ranking->weights;
    std::vector<functions::ScoreColumn> columns;
    for (std::size_t i = 0; i < scores.size(); ++i) {
        columns.push_back({.scores = all.columns[i],
                           .weight = weights ? execution.bindings.value_of(*weights)->element(i).as_number() : 1});
    }
    std::vector<FusedScore> fused;
    for (const double score : functions::fuse_ranks(columns)) fused.emplace_back(all.identities[fused.size()], score);
    std::sort(fused.begin(), fused.end());
    return fused;
}

}  // namespace

RowScorer prepare_ranking(Execution& execution, const ItemRanges& ranges) {
    std::vector<Score> scores;
    for (const Scorer& scorer : execution.plan.ranking->scorers) scores.emplace_back(execution, scorer);
    if (scores.size() == 1) {
        return [score = std::move(scores.front())](BlockRows& rows) { return Value::number(score.of(rows.evaluator)); };
    }
    return [fused = fuse(execution, ranges, scores)](BlockRows& rows) {
        const std::uint64_t identity = rows.scan->identity();
        const auto found = std::partition_point(fused.begin(), fused.end(),
                                                [&](const FusedScore& row) { return row.first < identity; });
        return found != fused.end() && found->first == identity ? Value::number(found->second) : Value();
    };
}

}  // namespace orrery::executor
