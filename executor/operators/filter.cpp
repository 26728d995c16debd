#include "executor/operators/steps.h"

namespace orrery::executor {
namespace {

class Filter final : public Operator {
public:
    Filter(Operator& source, Steps filters, Evaluator& evaluator)
        : input_(source, evaluator.workspace),
          filters_(filters.steps.begin(), filters.steps.end()),
          first_number_(filters.first_number),
          evaluator_(evaluator) {
        for (const planner::Step* filter : filters_)
            spare_user_functions(input_, *filter->term, evaluator.workspace.execution);
    }

    Batch* next() override {
        Selection passing;
        while (Batch* batch = input_.next([&](Batch& rows) { passing = select(rows); })) {
            if (passing.size() == batch->size()) return batch;
            if (!passing.empty()) return &output_.emplace(*batch, passing);
        }
        return nullptr;
    }

private:
    /// Each filter sees only the rows that passed those before it.
    Selection select(Batch& batch) {
        json::Arena& arena = evaluator_.arena;
        Selection passing = batch.all_rows();
        for (std::size_t i = 0; i < filters_.size() && !passing.empty(); ++i) {
            const Workspace::Timing timing(evaluator_.workspace,
                                           first_number_ == unnumbered ? unnumbered : first_number_ + i);
            const json::Arena::Mark mark = arena.mark();
            Batch rest(batch, passing);
            const Selection kept = evaluator_.select(*filters_[i]->term, rest);
            timing.add_rows(kept.size());
            if (kept.size() == passing.size()) {
                arena.rewind(mark);
            } else {
                passing = passing.take(kept, arena);
            }
        }
        return passing;
    }

    Input input_;
    boost::container::small_vector<const planner::Step*, 4> filters_;
    OperatorNumber first_number_;
    Evaluator& evaluator_;
    std::optional<Batch> output_;
};

}  // namespace

std::unique_ptr<Operator> make_filter(Operator& source, Steps filters, Evaluator& evaluator) {
    return std::make_unique<Filter>(source, filters, evaluator);
}

}  // namespace orrery::executor
