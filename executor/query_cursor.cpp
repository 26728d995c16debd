#include "executor/query_cursor.h"

#include <cmath>

#include "executor/item_input.h"
#include "executor/rank_scorer.h"
#include "executor/row_input.h"
#include "executor/streams.h"

namespace orrery::executor {
namespace {

using json::Value;
using planner::Block;

bool is_sorted(const planner::Plan& plan) {
    return plan.ranking || !plan.order.empty();
}

/// An unordered DISTINCT has to see the earlier rows again, to know which are new.
bool resumes_by_position(const planner::Plan& plan) {
    return !plan.root.distinct || is_sorted(plan);
}

bool is_finite(Value value) {
    for (const Value element : value.elements()) {
        if (!is_finite(element)) return false;
    }
    for (const json::Member member : value.members()) {
        if (!is_finite(member.value)) return false;
    }
    return !value.is_number() || std::isfinite(value.as_number());
}

}  // namespace

QueryCursor::QueryCursor(Execution& execution, const QueryOptions& options, std::string token_text)
    : execution_(execution), page_size_(options.page_size), token_text_(std::move(token_text)) {
    const planner::Plan& plan = execution.plan;
    const store::ContainerDescription& container = *execution.items.container;
    json::Arena arena;
    const planner::Route route =
        options.use_routing ? planner::route(execution.bindings, container.key(), arena) : fan_out();
    route_ = route.kind;
    ranges_ = locate(route, container, execution.items.scope);
    if (!options.continuation.empty()) resumed_ = from_token(options.continuation, execution, token_text_);

    const auto count = [&](const planner::TermPtr& term) {
        return static_cast<std::uint64_t>(*execution.bindings.value_of(*term)->to_integer());
    };
    if (plan.offset) first_ = count(plan.offset);
    if (plan.limit) end_ = first_ + count(plan.limit);
    if (plan.top) end_ = std::min(end_, first_ + count(plan.top));
    first_ = std::max(first_, resumed_.rows_consumed);
    consumed_ = resumed_.rows_consumed;
}

/// Looks for a row with the same key. If none is left, resumes at the key's start, which loses no row.
std::string QueryCursor::restore(const AbridgedPosition& position) {
    for (std::size_t wanted = 16;; wanted *= 8) {
        const auto rows =
            open(execution_.plan.root, {.rows = wanted, .needs_positions = true, .resume_after = position.start()});
        Row row;
        for (std::size_t seen = 0; seen < wanted; ++seen) {
            if (!rows->next(row) || !row.position.starts_with(position.start())) return std::string(position.start());
            if (auto whole = position.restore_from(row.position)) return std::move(*whole);
        }
    }
}

void QueryCursor::start() {
    execution_.check_interrupts();
    Demand demand;
    if (resumes_by_position(execution_.plan)) {
        if (const auto abridged = AbridgedPosition::of(resumed_.position)) resumed_.position = restore(*abridged);
        // One row more than the page shows whether there is another page.
        const std::uint64_t last = page_size_ > 0 && page_size_ < end_ - first_ ? first_ + page_size_ + 1 : end_;
        demand = {.rows = last - consumed_, .needs_positions = page_size_ > 0, .resume_after = resumed_.position};
    } else {
        consumed_ = 0;
    }
    stream_ = open(execution_.plan.root, demand);
}

/// Moves to the page's next row. At the end of a full page, makes the token.
bool QueryCursor::advance() {
    if (has_finished_ || std::max(first_, consumed_) >= end_) return false;
    if (!stream_) start();
    if (page_size_ > 0 && (page_rows_ == page_size_ || page_bytes_ >= max_page_bytes)) {
        const Continuation end_of_page{consumed_,
                                       std::string(resumes_by_position(execution_.plan) ? row_.position : "")};
        if (stream_->next(row_)) token_ = to_token(end_of_page, execution_, token_text_);
        return false;
    }
    do {
        if (!stream_->next(row_)) return false;
    } while (consumed_++ < first_);
    return true;
}

Value QueryCursor::next() {
    if (!advance()) {
        close();
        return {};
    }
    const planner::TermKind kind = execution_.plan.root.projection->kind;
    if (kind != planner::TermKind::Item && kind != planner::TermKind::Path && !is_finite(row_.value)) {
        throw Error(Status::BadRequest, "the result holds NaN or an infinity, which JSON cannot express (4001)",
                    {.code = "4001", .hint = "look for a division by zero, or test with IS_FINITE_NUMBER"});
    }
    ++page_rows_;
    page_bytes_ += encoded_size(row_.value);
    return row_.value;
}

void QueryCursor::close() {
    has_finished_ = true;
    stream_.reset();
    consumed_ = std::max(consumed_, resumed_.rows_consumed);
}

std::unique_ptr<RowStream> QueryCursor::open(const Block& block, const Demand& demand) {
    const planner::Plan& plan = execution_.plan;
    if (&block == &plan.root && is_sorted(plan)) {
        return sort(execution_, block, open_input(block, {}), demand,
                    plan.ranking ? prepare_ranking(execution_, ranges_) : RowScorer());
    }
    auto rows = block.grouping
                    ? group(execution_, block, open_input(block, {}), demand)
                    : project(execution_, block, open_input(block, scan_key_of(demand.resume_after)), demand);
    return block.distinct ? drop_duplicates(execution_, std::move(rows)) : std::move(rows);
}

std::unique_ptr<Input> QueryCursor::open_input(const Block& block, std::string_view first_key) {
    switch (block.input) {
        case Block::Input::Items: return make_item_input(execution_, block, ranges_, first_key);
        case Block::Input::Inner: return make_row_input(open(*block.inner, {}), block.inner_slot, first_key);
        case Block::Input::OneRow: break;
    }
    return make_single_row_input();
}

}  // namespace orrery::executor
