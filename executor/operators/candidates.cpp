#include "executor/operators/candidates.h"

#include <algorithm>

namespace orrery::executor {
namespace {

/// Each round of a batch raises the cutoff for the next, which gives this many times as many rows.
constexpr std::size_t growth = 4;

class Candidates final : public Operator {
public:
    Candidates(Operator& source, const IndexedCall& score, const Cutoff& cutoff, OperatorNumber number,
               Evaluator& evaluator)
        : source_(source), score_(score), cutoff_(cutoff), number_(number), evaluator_(evaluator) {}

    Batch* next() override {
        const Workspace::Timing timing(evaluator_.workspace, number_);
        while (!drop_hopeless()) {
            evaluator_.workspace.tick();
            if ((batch_ = source_.next()) == nullptr || !find_bounds()) return batch_;
        }
        evaluator_.arena.rewind(after_bounds_);

        // Rows that can only tie with the cutoff will not raise it, so there is no use in rounds of those.
        const bool may_raise = std::ranges::any_of(left_, [&](Index row) { return highs_[row] > cutoff_.score; });
        const std::span<Index> round = may_raise ? left_.first(std::min(round_size_, left_.size())) : left_;
        if (round.size() < left_.size()) choose_best(round.size());
        left_ = left_.subspan(round.size());
        round_size_ *= growth;
        return &output_.emplace(*batch_, Selection(round.data(), round.size()));
    }

private:
    /// Returns false if all rows of the batch have to be scored.
    bool find_bounds() {
        const std::size_t size = batch_->size();
        // A sort that keeps very many rows will hardly get a cutoff.
        if (cutoff_.score == IndexedCall::no_cutoff && cutoff_.wanted >= size) return false;
        const std::optional<Place> place = evaluator_.place_of(score_.subject, *batch_);
        const auto bounds = place ? score_.bounds(*place, cutoff_.score, evaluator_.workspace) : std::nullopt;
        if (!bounds || bounds->highs == nullptr) return bounds.has_value();

        highs_ = bounds->highs;
        Index* rows = evaluator_.arena.allocate_array<Index>(size);
        std::size_t count = 0;
        for (Index row = 0; row < size; ++row) {
            if (highs_[row] >= cutoff_.score) rows[count++] = row;
        }
        left_ = {rows, count};
        round_size_ = std::clamp<std::size_t>(cutoff_.wanted, 1, size);
        after_bounds_ = evaluator_.arena.mark();
        return true;
    }

    /// Moves the `count` rows with the highest bounds to the front, and keeps the order within both parts.
    void choose_best(std::size_t count) {
        const auto is_better = [highs = highs_](Index row, Index other) {
            return highs[row] > highs[other] || (highs[row] == highs[other] && row < other);
        };
        const std::span<Index> best(evaluator_.arena.allocate_array<Index>(count), count);
        std::ranges::partial_sort_copy(left_, best, is_better);
        std::ranges::stable_partition(left_, [&](Index row) { return !is_better(best.back(), row); });
    }

    /// Returns whether any row is left.
    bool drop_hopeless() {
        const auto hopeless = std::ranges::remove_if(left_, [&](Index row) { return highs_[row] < cutoff_.score; });
        left_ = left_.first(left_.size() - hopeless.size());
        return !left_.empty();
    }

    Operator& source_;
    const IndexedCall& score_;
    const Cutoff& cutoff_;
    OperatorNumber number_;
    Evaluator& evaluator_;

    Batch* batch_ = nullptr;
    const double* highs_ = nullptr;  ///< For each row of the batch, a score that it does not exceed.
    std::span<Index> left_;          ///< The rows that are still to be given or dropped, in order.
    std::size_t round_size_ = 0;
    json::Arena::Mark after_bounds_;
    std::optional<Batch> output_;
};

}  // namespace

std::unique_ptr<Operator> make_candidates(Operator& source, const IndexedCall& score, const Cutoff& cutoff,
                                          OperatorNumber number, Evaluator& evaluator) {
    return std::make_unique<Candidates>(source, score, cutoff, number, evaluator);
}

}  // namespace orrery::executor
