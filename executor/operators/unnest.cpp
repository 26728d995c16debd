#include "core/support/vectorized.h"
#include "executor/operators/steps.h"

namespace orrery::executor {
namespace {

class Unnest final : public Operator {
public:
    Unnest(Operator& source, const planner::Step& step, OperatorNumber number, Evaluator& evaluator)
        : input_(source, evaluator.workspace), step_(step), number_(number), evaluator_(evaluator) {
        spare_user_functions(input_, *step.term, evaluator.workspace.execution);
    }

    Batch* next() override {
        const Workspace::Timing timing(evaluator_.workspace, number_);
        json::Arena& arena = evaluator_.arena;
        while (left_ == 0) {
            if ((parent_ = input_.next([&](Batch& batch) { open(batch); })) == nullptr) return nullptr;
            mark_ = arena.mark();
        }
        arena.rewind(mark_);

        const std::size_t size = std::min(left_, max_batch_rows);
        left_ -= size;
        const auto [rows, entries] = take_elements(size);
        Variable element{.documents = lists_.elements, .entries = entries};
        if (lists_.elements == nullptr) {
            json::Value* values = arena.allocate_array<json::Value>(size);
            for (std::size_t i = 0; i < size; ++i) values[i] = arrays_[rows[i]].element(entries[i]);
            element = {Vector::of(values)};
        }
        timing.add_rows(size);
        output_.emplace(*parent_, rows).bind(step_.slot, element);
        return &*output_;
    }

private:
    /// Arrays that are values get lists too, whose entries are positions within each array.
    void open(Batch& batch) {
        json::Arena& arena = evaluator_.arena;
        const std::size_t size = batch.size();
        if (const std::optional<ListVector> lists = evaluator_.evaluate_lists(*step_.term, batch)) {
            lists_ = *lists;
        } else {
            arrays_ = json::to_values(evaluator_.evaluate(*step_.term, batch), size, arena);
            Index* bounds = arena.allocate_array<Index>(2 * size + 1);
            std::fill_n(bounds, size, 0);
            lists_ = {nullptr, bounds, bounds + size + 1};
            for (std::size_t row = 0; row < size; ++row)
                bounds[size + 1 + row] = static_cast<Index>(arrays_[row].is_array() ? arrays_[row].size() : 0);
        }
        left_ = support::vectorized([lists = lists_, size] {
            std::size_t count = 0;
            for (std::size_t row = 0; row < size; ++row) count += lists.ends[row] - lists.begins[row];
            return count;
        });
        row_ = 0;
        taken_ = 0;
    }

    /// For each of the next `size` elements, its row of the parent and its entry.
    std::pair<Selection, Selection> take_elements(std::size_t size) {
        // Most arrays are short, and writing a few too many saves a branch that cannot be predicted.
        constexpr Index at_once = 8;
        Index* rows = evaluator_.arena.allocate_array<Index>(size + at_once);
        Index* entries = lists_.is_contiguous() ? nullptr : evaluator_.arena.allocate_array<Index>(size + at_once);
        const Index first = lists_.begins[row_] + taken_;
        std::tie(row_, taken_) = support::vectorized([=, lists = lists_, first_row = row_, first_taken = taken_] {
            std::size_t count = 0;
            for (Index row = first_row, taken = first_taken;; ++row, taken = 0) {
                const Index begin = lists.begins[row] + taken;
                const auto length = static_cast<Index>(std::min<std::size_t>(lists.ends[row] - begin, size - count));
                for (Index done = 0; done == 0 || done < length; done += at_once) {
                    std::fill_n(rows + count + done, at_once, row);
                    for (Index i = 0; i < at_once && entries != nullptr; ++i)
                        entries[count + done + i] = begin + done + i;
                }
                if ((count += length) == size) return std::pair(row, taken + length);
            }
        });
        return {{rows, size}, entries != nullptr ? Selection(entries, size) : Selection::range(first, size)};
    }

    Input input_;
    const planner::Step& step_;
    OperatorNumber number_;
    Evaluator& evaluator_;

    Batch* parent_ = nullptr;
    json::Arena::Mark mark_;
    ListVector lists_{};
    const json::Value* arrays_ = nullptr;
    std::size_t left_ = 0;  ///< The elements that are still to be given for `parent_`.
    Index row_ = 0;
    Index taken_ = 0;  ///< Of the elements of `row_`.
    std::optional<Batch> output_;
};

}  // namespace

std::unique_ptr<Operator> make_unnest(Operator& source, const planner::Step& step, OperatorNumber number,
                                      Evaluator& evaluator) {
    return std::make_unique<Unnest>(source, step, number, evaluator);
}

}  // namespace orrery::executor
