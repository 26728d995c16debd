#include <algorithm>
#include <numeric>

#include "executor/column_aggregator.h"
#include "executor/group_table.h"
#include "executor/parallel_scan.h"
#include "executor/streams.h"

namespace orrery::executor {
namespace {

/// What one thread has grouped.
struct Partial {
    Partial(const planner::Block& grouped, Execution& execution)
        : block(grouped), groups(std::make_unique<GroupTable>(*block.grouping, execution.memory)) {}

    void add_morsel(BlockRows& rows) {
        std::uint64_t count = 0;
        if (TileScan* tile = rows.scan->tile()) {
            if (!columns) columns = ColumnAggregator::make(block, *groups, tile->source());
            if (*columns) count = (*columns)->add(*tile);
        }
        for (; rows.next(); ++count) groups->add_row(rows.evaluator);
        rows.evaluator.execution.counters.rows_aggregated += count;
    }

    const planner::Block& block;
    std::unique_ptr<GroupTable> groups;
    std::optional<std::unique_ptr<ColumnAggregator>> columns;  ///< Set on meeting the first tile.
};

class GroupStream final : public RowStream {
public:
    GroupStream(Execution& execution, const planner::Block& block, std::unique_ptr<Input> input, const Demand& demand)
        : block_(block), input_(std::move(input)), resume_after_(demand.resume_after), evaluator_(execution) {}

    bool next(Row& row) override {
        if (!groups_) aggregate();
        while (next_ < order_.size()) {
            const std::size_t group = order_[next_++];
            evaluator_.tick();
            evaluator_.arena.clear();
            groups_->bind(group, evaluator_);
            row = {evaluator_.evaluate(*block_.projection), groups_->sort_key(group)};
            if (row.value.is_defined()) return true;
        }
        return false;
    }

private:
    void aggregate() {
        Execution& execution = evaluator_.execution;
        auto partials = scan_into_partials(
            execution, block_, *input_, [&] { return std::make_unique<Partial>(block_, execution); },
            [](Partial& partial, BlockRows& rows) { partial.add_morsel(rows); });
        for (; partials.size() > 1; partials.pop_back()) partials.front()->groups->merge(*partials.back()->groups);
        groups_ = std::move(partials.front()->groups);

        order_.resize(groups_->size());
        std::iota(order_.begin(), order_.end(), 0);
        if (!resume_after_.empty())
            std::erase_if(order_, [&](std::size_t group) { return groups_->sort_key(group) <= resume_after_; });
        std::sort(order_.begin(), order_.end(), [&](std::size_t left, std::size_t right) {
            evaluator_.tick();
            return groups_->sort_key(left) < groups_->sort_key(right);
        });
    }

    const planner::Block& block_;
    std::unique_ptr<Input> input_;
    std::string_view resume_after_;
    Evaluator evaluator_;
    std::unique_ptr<GroupTable> groups_;
    std::vector<std::size_t> order_;
    std::size_t next_ = 0;
};

}  // namespace

std::unique_ptr<RowStream> group(Execution& execution, const planner::Block& block, std::unique_ptr<Input> input,
                                 const Demand& demand) {
    return std::make_unique<GroupStream>(execution, block, std::move(input), demand);
}

}  // namespace orrery::executor
