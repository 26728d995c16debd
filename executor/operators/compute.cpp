// The operators that add a value to each row.

#include "executor/operators/steps.h"

namespace orrery::executor {
namespace {

class Compute final : public Operator {
public:
    Compute(Operator& source, planner::Slot slot, std::function<Vector(Batch&)> compute, bool drops_undefined,
            OperatorNumber number, Workspace& workspace)
        : input(source, workspace),
          slot_(slot),
          compute_(std::move(compute)),
          drops_undefined_(drops_undefined),
          number_(number),
          workspace_(workspace) {}

    Batch* next() override {
        const Workspace::Timing timing(workspace_, number_);
        Vector values;
        while (Batch* batch = input.next([&](Batch& rows) { values = compute_(rows); })) {
            const Selection kept = drops_undefined_ ? defined_rows(values, batch->size()) : batch->all_rows();
            if (kept.empty()) continue;
            timing.add_rows(kept.size());
            output_.emplace(*batch, kept).bind(slot_, {json::take(values, kept, workspace_.arena)});
            return &*output_;
        }
        return nullptr;
    }

    Input input;

private:
    Selection defined_rows(const Vector& values, std::size_t size) const {
        Index* rows = workspace_.arena.allocate_array<Index>(size);
        std::size_t count = 0;
        for (std::size_t row = 0; row < size; ++row) {
            rows[count] = static_cast<Index>(row);
            count += values[row].is_defined() ? 1 : 0;
        }
        return count == size ? Selection::range(0, size) : Selection(rows, count);
    }

    planner::Slot slot_;
    std::function<Vector(Batch&)> compute_;
    bool drops_undefined_;
    OperatorNumber number_;
    Workspace& workspace_;
    std::optional<Batch> output_;
};

class Enumerate final : public Operator {
public:
    Enumerate(Operator& source, planner::Slot slot, OperatorNumber number, Workspace& workspace)
        : source_(source), slot_(slot), number_(number), workspace_(workspace) {}

    Batch* next() override {
        const Workspace::Timing timing(workspace_, number_);
        Batch* batch = source_.next();
        if (batch == nullptr) return nullptr;
        double* ordinals = workspace_.arena.allocate_array<double>(batch->size());
        if (std::exchange(serial_, batch->serial()) != batch->serial()) source_row_ = no_row;
        batch->rows_in(nullptr, workspace_.arena).for_each([&](std::size_t i, std::size_t row) {
            ordinal_ = std::exchange(source_row_, row) == row ? ordinal_ + 1 : 0;
            ordinals[i] = static_cast<double>(ordinal_);
        });
        timing.add_rows(batch->size());
        output_.emplace(*batch, batch->all_rows()).bind(slot_, {Vector::of(ordinals)});
        return &*output_;
    }

private:
    static constexpr std::size_t no_row = static_cast<std::size_t>(-1);

    Operator& source_;
    planner::Slot slot_;
    OperatorNumber number_;
    Workspace& workspace_;
    std::optional<Batch> output_;

    // These describe the last row that was given, since the rows of one item may fill several batches.
    std::uint64_t serial_ = 0;
    std::size_t source_row_ = no_row;
    std::int64_t ordinal_ = 0;
};

}  // namespace

std::unique_ptr<Operator> make_bind(Operator& source, const planner::Step& step, OperatorNumber number,
                                    Evaluator& evaluator) {
    const auto evaluate = [&](Batch& batch) { return evaluator.evaluate(*step.term, batch); };
    auto bind = std::make_unique<Compute>(source, step.slot, evaluate, true, number, evaluator.workspace);
    spare_user_functions(bind->input, *step.term, evaluator.workspace.execution);
    return bind;
}

std::unique_ptr<Operator> make_compute(Operator& source, planner::Slot slot, std::function<Vector(Batch&)> compute,
                                       OperatorNumber number, Workspace& workspace) {
    return std::make_unique<Compute>(source, slot, std::move(compute), false, number, workspace);
}

std::unique_ptr<Operator> make_enumerate(Operator& source, planner::Slot slot, OperatorNumber number,
                                         Workspace& workspace) {
    return std::make_unique<Enumerate>(source, slot, number, workspace);
}

}  // namespace orrery::executor
