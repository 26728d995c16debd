// A row's sort key is its ORDER BY values, then its item's number and its place among that item's rows. The key is
// therefore unique and is the same in every run, which lets a later page resume after it.

#include "executor/parallel_scan.h"
#include "executor/sorter.h"
#include "executor/streams.h"
#include "executor/tile_scan.h"
#include "store/tiles/search.h"

namespace orrery::executor {
namespace {

void reverse_order_from(std::size_t start, std::string& key) {
    for (std::size_t i = start; i < key.size(); ++i) key[i] = static_cast<char>(~key[i]);
}

void append_key_part(json::Value value, bool descending, std::string& key) {
    const std::size_t start = key.size();
    json::append_sort_key(value, key);
    if (descending) reverse_order_from(start, key);
}

/// Drops the rows of a tile whose first ORDER BY value alone puts them before `floor` or after `ceiling`. Each of
/// those is a sort key, or empty for no bound.
void drop_rows_outside(std::string_view floor, std::string_view ceiling, const planner::SortKey& first,
                       TileScan& tile) {
    using store::tiles::Code;
    const store::tiles::Column& column = tile.source().reader.column(first.term->index);
    std::string part;
    // The first code whose value is not below the one that `key` begins with, or else that is above it.
    const auto find = [&](std::string_view key, bool is_above) {
        return store::tiles::first_not<Code>(0, column.first_array_code(), [&](Code code) {
            part.clear();
            append_key_part(column.value(code), first.descending, part);
            const int order = part.compare(key.substr(0, part.size()));
            return order == 0 ? is_above : (order < 0) != first.descending;
        });
    };
    const auto [least, greatest] = first.descending ? std::pair(ceiling, floor) : std::pair(floor, ceiling);
    const store::tiles::CodeRange kept[] = {
        {least.empty() ? 0 : find(least, false), greatest.empty() ? column.first_array_code() : find(greatest, true)},
        {column.first_array_code(), column.code_count()}};
    tile.keep_rows_with(first.term->index, kept);
}

class SortStream final : public RowStream {
public:
    SortStream(Execution& execution, const planner::Block& block, std::unique_ptr<Input> input, const Demand& demand,
               RowScorer scorer)
        : execution_(execution), block_(block), input_(std::move(input)), demand_(demand), scorer_(std::move(scorer)) {}

    bool next(Row& row) override {
        if (!sorter_) sort();
        if (sorted_.empty()) return false;
        row = {sorted_.front().row(), sorted_.front().key()};
        sorted_ = sorted_.subspan(1);
        return true;
    }

private:
    void sort() {
        auto partials = scan_into_partials(
            execution_, block_, *input_,
            [&] { return std::make_unique<Sorter>(execution_, demand_.rows, demand_.resume_after, block_.distinct); },
            [&](Sorter& sorter, BlockRows& rows) { collect(rows, sorter); });
        for (; partials.size() > 1; partials.pop_back()) partials.front()->merge(*partials.back());
        sorter_ = std::move(partials.front());
        sorted_ = sorter_->finish();
    }

    void collect(BlockRows& rows, Sorter& sorter) const {
        const std::vector<planner::SortKey>& order = execution_.plan.order;
        if (TileScan* tile = rows.scan->tile();
            tile != nullptr && !scorer_ && !block_.distinct && order.front().term->kind == planner::TermKind::Path) {
            drop_rows_outside(demand_.resume_after, sorter.ceiling(), order.front(), *tile);
        }
        for (std::string key; rows.next(); key.clear()) {
            append_key(rows, key);
            if (!sorter.wants(key)) continue;
            const json::Value row = rows.evaluator.evaluate(*block_.projection);
            if (row.is_defined()) sorter.add(key, row);
        }
    }

    void append_key(BlockRows& rows, std::string& key) const {
        const std::vector<planner::SortKey>& order = execution_.plan.order;
        if (scorer_) append_key_part(scorer_(rows), true, key);
        for (const auto& [term, descending] : order) append_key_part(rows.evaluator.evaluate(*term), descending, key);

        // The SDKs expect ties in the order of their _rid, reversed for a descending sort.
        const std::size_t tie_breaker = key.size();
        bytes::append_ordered(key, rows.scan->identity());
        if (!order.empty() && order.front().descending) reverse_order_from(tie_breaker, key);
        bytes::append_ordered(key, rows.ordinal());
    }

    Execution& execution_;
    const planner::Block& block_;
    std::unique_ptr<Input> input_;
    Demand demand_;
    RowScorer scorer_;
    std::unique_ptr<Sorter> sorter_;
    std::span<const Sorter::Entry> sorted_;
};

}  // namespace

std::unique_ptr<RowStream> sort(Execution& execution, const planner::Block& block, std::unique_ptr<Input> input,
                                const Demand& demand, RowScorer scorer) {
    return std::make_unique<SortStream>(execution, block, std::move(input), demand, std::move(scorer));
}

}  // namespace orrery::executor
