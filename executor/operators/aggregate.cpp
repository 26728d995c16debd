#include "executor/operators/aggregate.h"

#include <bit>
#include <mutex>
#include <numeric>

#include "core/support/sorter.h"
#include "executor/operators/group_table.h"

namespace orrery::executor {
namespace {

/// A partition of about this many groups is merged within the processor's cache.
constexpr std::size_t groups_per_partition = 16384;
constexpr std::size_t max_partitions = 256;
/// A morsel of spilled groups ends once its table holds this much.
constexpr std::size_t max_spilled_morsel_bytes = std::size_t{256} << 10;

/// Where the threads put the groups that do not fit in memory.
struct Spill {
    support::Sorter sorter;
    std::atomic<bool> is_used = false;
};

/// The groups of the rows that one thread has read.
class PartialGroups {
public:
    PartialGroups(Pipeline& pipeline, const planner::Aggregate& aggregate, const OperatorNumber& number, Spill& spill)
        : table(aggregate.grouping.keys.size(), aggregate.grouping.aggregates),
          pipeline_(pipeline),
          aggregate_(aggregate),
          number_(number),
          spill_(spill) {
        if (aggregate.grouping.keys.empty()) table.set_size(1);
    }

    void consume() {
        Evaluator& evaluator = pipeline_.evaluator;
        Execution& execution = pipeline_.workspace.execution;
        const Workspace::Timing timing(pipeline_.workspace, number_);
        GroupInput vectors;
        const auto evaluate = [&](Batch& batch) {
            vectors = GroupInput::evaluate(aggregate_.grouping, batch, evaluator);
            if (aggregate_.position) vectors.positions = evaluator.evaluate(*aggregate_.position, batch);
        };
        while (const Batch* batch = pipeline_.output.next(evaluate)) {
            const bool has_keys = !vectors.keys.empty();
            table.accumulate(has_keys ? table.find_groups(vectors.keys, batch->size(), evaluator.arena) : nullptr,
                             vectors, batch->size(), evaluator.arena);
            rows += batch->size();
            // One group has to fit in memory in the end, so spilling it would be of no use.
            if (!has_keys) evaluator.arena.require(table.memory());
            if (has_keys && table.memory() > execution.memory.before_spilling() / 2) spill(execution);
        }
    }

    void finish() {
        const Workspace::Timing timing(pipeline_.workspace, number_);
        if (spill_.is_used) spill(pipeline_.workspace.execution);
    }

    void spill(const Execution& execution) {
        if (table.size() == 0) return;
        spill_.is_used = true;
        support::Sorter::Input sorted(spill_.sorter, execution.memory.before_spilling() / 2);
        std::string key;
        std::string saved;
        for (Index group = 0; group < table.size(); ++group, key.clear(), saved.clear()) {
            if (group % max_batch_rows == 0) execution.check_interrupts();
            table.save(group, key, saved);
            sorted.add(key, saved, {});
        }
        sorted.spill();
        table.clear();
    }

    /// Lists the groups of each of `count` partitions, which is a power of two.
    void partition(std::size_t count) {
        starts_.assign(count + 1, 0);
        for (Index group = 0; group < table.size(); ++group) ++starts_[(table.partition_bits(group) & (count - 1)) + 1];
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        std::vector<Index> next = starts_;
        by_partition_ = std::make_unique_for_overwrite<Index[]>(table.size());
        for (Index group = 0; group < table.size(); ++group)
            by_partition_[next[table.partition_bits(group) & (count - 1)]++] = group;
    }

    Selection groups_in(std::size_t partition) const {
        if (starts_.empty()) return Selection::range(0, table.size());
        return {&by_partition_[starts_[partition]], starts_[partition + 1] - starts_[partition]};
    }

    GroupTable table;
    std::uint64_t rows = 0;

private:
    Pipeline& pipeline_;  ///< It is gone once `drain` has returned.
    const planner::Aggregate& aggregate_;
    OperatorNumber number_;
    Spill& spill_;
    std::vector<Index> starts_;
    std::unique_ptr<Index[]> by_partition_;
};

class Groups final : public Source {
public:
    Groups(Execution& execution, const PipelinePlan& input)
        : number_(input.end), aggregate_(std::get<planner::Aggregate>(execution.plan.physical->operators[number_])) {
        partials_ = drain<PartialGroups>(execution, input, aggregate_, number_, spill_);
        std::size_t total = 0;
        for (const auto& partial : partials_) {
            if (spill_.is_used) partial->spill(execution);
            total += partial->table.size();
            if (!aggregate_.is_distinct) execution.counters.rows_aggregated += partial->rows;
        }
        std::erase_if(partials_, [](const auto& partial) { return partial->table.size() == 0; });

        if (spill_.is_used) {
            spill_.sorter.start_merge([&] { execution.check_interrupts(); });
            has_spilled_entry_ = spill_.sorter.next(spilled_entry_);
            morsels_.set_count(std::numeric_limits<std::size_t>::max() / 2);
        } else if (partials_.size() == 1) {
            morsels_.set_count((total + max_batch_rows - 1) / max_batch_rows);
        } else {
            const std::size_t count = std::min(std::bit_ceil(total / groups_per_partition + 1), max_partitions);
            for (const auto& partial : partials_) {
                if (count > 1) partial->partition(count);
            }
            morsels_.set_count(count);
        }
    }

    std::unique_ptr<Reader> make_reader(Workspace& workspace) override {
        return std::make_unique<GroupReader>(*this, workspace);
    }
    std::size_t morsels_left() const override { return morsels_.left(); }

private:
    class GroupReader final : public Reader {
    public:
        GroupReader(Groups& source, Workspace& workspace)
            : source_(source), grouping_(source.aggregate_.grouping), workspace_(workspace) {}

        std::optional<std::size_t> open_next() override {
            const Workspace::Timing timing(workspace_, source_.number_);
            const std::optional<std::size_t> morsel = source_.morsels_.take();
            if (!morsel) return std::nullopt;
            workspace_.arena.clear();
            if (source_.partials_.size() == 1) {
                table_ = &source_.partials_.front()->table;
                next_ = *morsel * max_batch_rows;
                end_ = std::min(next_ + max_batch_rows, table_->size());
                return morsel;
            }

            merged_ ? merged_->clear() : void(merged_.emplace(grouping_.keys.size(), grouping_.aggregates));
            if (grouping_.keys.empty()) merged_->set_size(1);
            if (source_.spill_.is_used && !source_.take_spilled(*merged_, workspace_)) return std::nullopt;
            for (const auto& partial : source_.partials_) {
                const Selection groups = partial->groups_in(*morsel);
                for (std::size_t first = 0; first < groups.size(); first += max_batch_rows)
                    merged_->merge(partial->table, groups.slice(first, std::min(max_batch_rows, groups.size() - first)),
                                   workspace_.arena);
            }
            table_ = &*merged_;
            next_ = 0;
            end_ = table_->size();
            return morsel;
        }

        Batch* next() override {
            if (next_ == end_) return nullptr;
            const Workspace::Timing timing(workspace_, source_.number_);
            json::Arena& arena = workspace_.arena;
            arena.clear();
            // The result of a list is as large as all of its rows, so such groups are given a few at a time.
            const std::size_t most = source_.aggregate_.position ? rows_within(table_->memory()) : max_batch_rows;
            const Selection groups = Selection::range(next_, std::min(most, end_ - next_));
            next_ += groups.size();
            Batch& batch = batch_.emplace(groups.size(), ++serial_);
            for (std::size_t i = 0; i < grouping_.keys.size(); ++i)
                batch.bind(grouping_.keys[i].slot, {table_->key(i, groups, arena)});
            for (std::size_t i = 0; i < grouping_.aggregates.size(); ++i)
                batch.bind(grouping_.aggregates[i].slot, {table_->result(i, groups, arena)});
            timing.add_rows(groups.size());
            return &batch;
        }

    private:
        std::size_t rows_within(std::size_t bytes) const {
            return bytes < workspace_.arena.limit() / 2 ? max_batch_rows : 1;
        }

        Groups& source_;
        const planner::Grouping& grouping_;
        Workspace& workspace_;
        std::optional<GroupTable> merged_;
        const GroupTable* table_ = nullptr;
        std::size_t next_ = 0;
        std::size_t end_ = 0;
        std::optional<Batch> batch_;
        std::uint64_t serial_ = 0;
    };

    /// Merges the next few spilled groups into `table`, each with all of its parts. False if none is left.
    bool take_spilled(GroupTable& table, Workspace& workspace) {
        const std::scoped_lock lock(spill_mutex_);
        std::string key;
        for (; has_spilled_entry_; has_spilled_entry_ = spill_.sorter.next(spilled_entry_)) {
            workspace.tick();
            if (spilled_entry_.key != key) {
                if (table.memory() >= max_spilled_morsel_bytes) break;
                key = spilled_entry_.key;
            } else {
                workspace.arena.require(table.memory());
            }
            table.merge_saved(spilled_entry_.value, workspace.arena);
        }
        return table.size() > 0;
    }

    const OperatorNumber number_;
    const planner::Aggregate& aggregate_;
    Spill spill_;
    std::vector<std::unique_ptr<PartialGroups>> partials_;
    MorselCounter morsels_;

    std::mutex spill_mutex_;
    StoreEntry spilled_entry_;
    bool has_spilled_entry_ = false;
};

}  // namespace

std::unique_ptr<Source> aggregate(Execution& execution, const PipelinePlan& input) {
    return std::make_unique<Groups>(execution, input);
}

}  // namespace orrery::executor
