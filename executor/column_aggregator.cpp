#include "executor/column_aggregator.h"

#include <algorithm>

#include "executor/filter_compiler.h"

namespace orrery::executor {
namespace {

using functions::AggregateKind;
using planner::TermKind;
using store::tiles::Code;
using store::tiles::Column;
using store::tiles::RowSet;

/// The paths that the keys are made from. Empty if they depend on anything else, or on too many.
std::optional<std::vector<std::size_t>> find_key_columns(const planner::Grouping& grouping) {
    std::vector<std::size_t> columns;
    bool reads_more = false;
    for (const planner::Grouping::Key& key : grouping.keys) {
        planner::visit(*key.term, [&](const planner::Term& part) {
            reads_more |= part.is_volatile || part.kind == TermKind::Item || part.kind == TermKind::ItemNumber;
            if (part.kind == TermKind::Path) columns.push_back(part.index);
        });
    }
    std::sort(columns.begin(), columns.end());
    columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
    return reads_more || columns.size() > RowBuckets::max_columns ? std::nullopt : std::optional(columns);
}

std::unique_ptr<ColumnFilter> compile_is_defined(const planner::TermPtr& term, ColumnSource source) {
    if (const planner::Knowledge known = source.evaluator.execution.bindings.value_of(*term))
        return filters::constant(known->is_defined());
    return compile_filter(
        planner::make_term(
            {.kind = TermKind::Apply, .operands = {term}, .function = functions::find_function("IS_DEFINED")}),
        source);
}

bool shows_order_of_rows(const planner::Grouping::Aggregate& aggregate) {
    return aggregate.kind == AggregateKind::MakeList || aggregate.kind == AggregateKind::MakeSet;
}

}  // namespace

std::unique_ptr<ColumnAggregator> ColumnAggregator::make(const planner::Block& block, GroupTable& groups,
                                                         ColumnSource source) {
    if (std::ranges::any_of(block.grouping->aggregates, shows_order_of_rows)) return nullptr;
    std::unique_ptr<ColumnJoin> join = ColumnJoin::make(block, source);
    if (!join && count_leading_filters(block.steps) < block.steps.size()) return nullptr;
    const planner::Grouping& grouping = join ? join->grouping() : *block.grouping;
    auto key_columns = find_key_columns(grouping);
    if (!key_columns) return nullptr;
    return std::make_unique<ColumnAggregator>(grouping, std::move(*key_columns), std::move(join), groups, source);
}

ColumnAggregator::ColumnAggregator(const planner::Grouping& grouping, std::vector<std::size_t> key_columns,
                                   std::unique_ptr<ColumnJoin> join, GroupTable& groups, ColumnSource source)
    : grouping_(grouping),
      key_columns_(std::move(key_columns)),
      join_(std::move(join)),
      groups_(groups),
      source_(source) {
    for (const planner::Grouping::Aggregate& aggregate : grouping.aggregates) {
        Method& method = methods_.emplace_back();
        if (aggregate.kind == AggregateKind::Count) method.counted = compile_is_defined(aggregate.argument, source);
        if (aggregate.kind == AggregateKind::CountIf) method.counted = compile_filter(aggregate.argument, source);
        if (aggregate.kind == AggregateKind::Sum || aggregate.kind == AggregateKind::Avg)
            method.summed = NumberExpression::make(aggregate.argument, source);
    }
}

std::size_t ColumnAggregator::add(TileScan& tile) {
    if (!join_) return add(tile.take_passing_rows());
    std::size_t added = 0;
    if (join_->fits_tile())
        join_->for_each_part(tile.take_passing_rows(), [&](const RowSet& rows) { added += add(rows); });
    return added;
}

std::size_t ColumnAggregator::add(RowSet rows) {
    const std::size_t row_count = rows.size();
    if (row_count == 0) return 0;
    // All that a lone COUNT needs is a number, for which the rows need not even be listed.
    if (grouping_.keys.empty() && methods_.size() == 1 && methods_[0].counted) {
        const Match counted = methods_[0].counted->match(rows);
        if (counted.certain.words == counted.possible.words) {
            groups_.accumulator(0, 0).add_count(counted.certain.size());
            return row_count;
        }
    }
    add_rows_with_compound_keys(rows);
    rows.list(rows_);
    if (rows_.empty()) return row_count;
    find_groups();
    for (std::size_t aggregate = 0; aggregate < methods_.size(); ++aggregate) {
        if (methods_[aggregate].counted) {
            count(aggregate, rows);
        } else if (methods_[aggregate].summed) {
            sum(aggregate);
        } else if (grouping_.aggregates[aggregate].argument->kind == TermKind::Path) {
            find_extremes(aggregate);
        } else {
            for (std::size_t position = 0; position < rows_.size(); ++position) add_by_itself(aggregate, position);
        }
    }
    return row_count;
}

/// Codes do not tell arrays, objects and long strings apart. Takes the rows that have them out of `rows`.
void ColumnAggregator::add_rows_with_compound_keys(RowSet& rows) {
    RowSet compound;
    for (const std::size_t number : key_columns_) {
        const Column& column = source_.reader.column(number);
        const store::tiles::CodeRange codes[] = {{column.first_array_code(), column.code_count()}};
        compound |= source_.reader.rows_with(number, codes, rows);
    }
    compound.for_each([&](std::size_t row) {
        source_.stand_on(row);
        groups_.add_row(source_.evaluator);
    });
    rows -= compound;
}

void ColumnAggregator::find_groups() {
    std::vector<Column> columns;
    for (const std::size_t number : key_columns_) columns.push_back(source_.reader.column(number));
    buckets_.fill(columns, rows_);

    const auto sizes = buckets_.sizes();
    group_of_bucket_.resize(sizes.size());
    std::vector<json::Value> key(grouping_.keys.size());
    for (std::size_t first = 0; first < sizes.size(); first += buckets_.lanes()) {
        std::size_t used = first;
        while (used < first + buckets_.lanes() && sizes[used] == 0) ++used;
        if (used == first + buckets_.lanes()) continue;
        source_.stand_on(buckets_.some_row_of(used));
        for (std::size_t i = 0; i < key.size(); ++i) key[i] = source_.evaluator.evaluate(*grouping_.keys[i].term);
        std::fill_n(&group_of_bucket_[first], buckets_.lanes(), groups_.group_of(key));
    }
}

template <typename Visit>
void ColumnAggregator::for_each_bucket(const Visit& visit) {
    for (std::size_t bucket = 0; bucket < buckets_.sizes().size(); ++bucket) {
        if (buckets_.sizes()[bucket] > 0) visit(group_of_bucket_[bucket], bucket);
    }
}

void ColumnAggregator::count(std::size_t aggregate, const RowSet& rows) {
    const Match counted = methods_[aggregate].counted->match(rows);
    std::vector<std::uint32_t> left_out(buckets_.sizes().size());
    if (counted.certain.words != rows.words) {
        const RowSet undecided = counted.possible - counted.certain;
        for (std::size_t position = 0; position < rows_.size(); ++position) {
            left_out[buckets_.numbers()[position]] += counted.certain.contains(rows_[position]) ? 0 : 1;
            if (undecided.contains(rows_[position])) add_by_itself(aggregate, position);
        }
    }
    for_each_bucket([&](std::size_t group, std::size_t bucket) {
        groups_.accumulator(group, aggregate).add_count(buckets_.sizes()[bucket] - left_out[bucket]);
    });
}

void ColumnAggregator::sum(std::size_t aggregate) {
    // Were the halves of a sum side by side, they would be stored as one, and each addition would wait for both.
    std::vector<double> rounded(buckets_.sizes().size());
    std::vector<double> errors(rounded.size());
    std::vector<std::uint32_t> left_out(rounded.size());
    const std::size_t count = rows_.size();
    numbers_.resize(count);
    double* const numbers = numbers_.data();
    const RowBuckets::Number* const bucket_of = buckets_.numbers();
    methods_[aggregate].summed->evaluate(rows_, numbers);
    for (std::size_t position = 0; position < count; ++position) {
        // The inner loop calls nothing, and so keeps all that it needs in registers.
        for (; position < count && !std::isnan(numbers[position]); ++position) {
            const std::size_t bucket = bucket_of[position];
            functions::CompensatedSum sum{rounded[bucket], errors[bucket]};
            sum.add(numbers[position]);
            rounded[bucket] = sum.rounded;
            errors[bucket] = sum.error;
        }
        if (position == count) break;
        ++left_out[bucket_of[position]];
        add_by_itself(aggregate, position);
    }
    for_each_bucket([&](std::size_t group, std::size_t bucket) {
        groups_.accumulator(group, aggregate)
            .add_sum({rounded[bucket], errors[bucket]}, buckets_.sizes()[bucket] - left_out[bucket]);
    });
}

void ColumnAggregator::find_extremes(std::size_t aggregate) {
    const auto& [kind, argument, slot, source] = grouping_.aggregates[aggregate];
    const Column& column = source_.reader.column(argument->index);
    const Code scalar_limit = column.first_array_code();
    // Its own inverse. The wanted code has the highest rank, and undefined has the lowest.
    const auto rank = [is_max = kind == AggregateKind::Max, scalar_limit](Code code) {
        return is_max || code == 0 ? code : scalar_limit - code;
    };
    std::vector<Code> best_ranks(buckets_.sizes().size());
    column.for_each_code(rows_, [&, rank, scalar_limit, best = best_ranks.data(), bucket_of = buckets_.numbers()](
                                    std::size_t position, Code code) {
        if (code >= scalar_limit) [[unlikely]]
            return add_by_itself(aggregate, position);
        best[bucket_of[position]] = std::max(best[bucket_of[position]], rank(code));
    });
    for_each_bucket([&](std::size_t group, std::size_t bucket) {
        groups_.accumulate(group, aggregate, column.value(rank(best_ranks[bucket])));
    });
}

void ColumnAggregator::add_by_itself(std::size_t aggregate, std::size_t position) {
    source_.stand_on(rows_[position]);
    groups_.accumulate(group_of_bucket_[buckets_.numbers()[position]], aggregate,
                       source_.evaluator.evaluate(*grouping_.aggregates[aggregate].argument));
}

}  // namespace orrery::executor
