#include "executor/operators/sort.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "executor/operators/normalized_key.h"
#include "executor/operators/project.h"
#include "planner/rewrite/simplify.h"

namespace orrery::executor {
namespace {

using json::Value;

/// Fetching an item by its key costs about as much as reading some tens of rows from their columns.
constexpr std::size_t max_fetched_late = 1024;
/// Until there is a bound every row is worked on, so the first batches are cut short.
constexpr std::size_t min_first_rows = 128;

const planner::TermPtr key_of_item = planner::make_term({.kind = planner::TermKind::ItemKey});

/// What the threads of a sort share.
struct SortJob {
    const planner::Key& key;
    const planner::Term& payload;  ///< What is carried along for each row. A row in which it is undefined is dropped.
    const RowRequest& request;
    std::size_t memory;
    OperatorNumber number;
    OperatorNumber payload_number;
    SortedRows& result;
    /// If this is not 0, each thread may assume that the morsels it has read are a fair sample of so many.
    std::size_t morsel_count;
};

class SortSink {
public:
    SortSink(Pipeline& pipeline, const SortJob& job)
        : pipeline_(pipeline),
          job_(job),
          limit_(job.request.count),
          rows_(job.result.sorter, job.memory),
          floor_(job.key),
          ceiling_(job.key) {
        pipeline.cutoff.wanted = limit_;
        if (!job.request.resume_after.empty()) floor_.set(job.request.resume_after);
        if (limit_ < max_batch_rows) pipeline.output.limit_rows(std::max(2 * limit_, min_first_rows));
    }

    void consume() {
        const Workspace::Timing timing(pipeline_.workspace, job_.number);
        ++morsels_read_;
        while (pipeline_.output.next([&](Batch& batch) { choose(batch); }) != nullptr) {
            chosen_.for_each([&](std::size_t i, std::size_t row) {
                if (payloads_[i].is_defined())
                    encode(payloads_[i], rows_.add(keys_[row].as_string(), encoded_size(payloads_[i])));
            });
            const std::size_t count = rows_.unsorted_count();
            const std::size_t kept = rows_to_keep();
            if (count >= kept && count - kept >= (ceiling_.bytes().empty() ? 0 : kept / 2 + 1)) {
                set_ceiling(rows_.keep_least(kept));
                pipeline_.output.limit_rows(RowRequest::all);
            }
        }
    }

    void finish() {
        const Workspace::Timing timing(pipeline_.workspace, job_.number);
        if (rows_.unsorted_count() > limit_) rows_.keep_least(limit_);
        rows_.close();
    }

    std::size_t count() const { return rows_.count(); }
    /// It has dropped no row up to this key. It is empty if no row was dropped.
    std::string_view ceiling() const { return ceiling_.bytes(); }

private:
    void set_ceiling(std::string_view key) {
        ceiling_.set(key);
        const Value score = ceiling_.first_value();
        const bool is_ordered = score.is_number() && !std::isnan(score.as_number());
        pipeline_.cutoff.score = is_ordered ? score.as_number() : IndexedCall::no_cutoff;
    }

    /// The wanted rows that are expected among those read so far, with a wide margin.
    std::size_t rows_to_keep() const {
        if (job_.morsel_count == 0) return limit_;
        const double expected = static_cast<double>(limit_ * morsels_read_) / static_cast<double>(job_.morsel_count);
        return std::min(limit_, static_cast<std::size_t>(1.2 * expected + 5 * std::sqrt(expected)) + 16);
    }

    /// Finds the rows of `batch` that may be wanted, with their keys and payloads.
    void choose(Batch& batch) {
        Evaluator& evaluator = pipeline_.evaluator;
        chosen_ = {};
        Batch below_ceiling(batch, ceiling_.narrow(batch, false, evaluator));
        if (below_ceiling.size() == 0) return;
        Batch candidates(below_ceiling, floor_.narrow(below_ceiling, true, evaluator));
        if (candidates.size() == 0) return;

        keys_ = normalize(job_.key, candidates, evaluator);
        const Selection rows = within_bounds(candidates.size());
        if (rows.empty()) return;
        const Workspace::Timing timing(pipeline_.workspace, job_.payload_number);
        Batch wanted(candidates, rows);
        try {
            payloads_ = json::to_values(evaluator.evaluate(job_.payload, wanted), rows.size(), evaluator.arena);
            chosen_ = rows;
        } catch (const Error& error) {
            if (batch.size() > 1 || error.status() != Status::BadRequest) throw;
            // The row may turn out not to be wanted. If it is, then no row after it is.
            job_.result.fail_at(keys_[0].as_string());
            set_ceiling(keys_[0].as_string());
        }
    }

    Selection within_bounds(std::size_t size) const {
        const std::string_view floor = floor_.bytes();
        const std::string_view ceiling = ceiling_.bytes();
        if (floor.empty() && ceiling.empty() && size <= limit_) return Selection::range(0, size);

        const auto key_of = [&](Index row) { return keys_[row].as_string(); };
        Index* rows = pipeline_.workspace.arena.allocate_array<Index>(size);
        std::size_t count = 0;
        for (Index row = 0; row < size; ++row) {
            rows[count] = row;
            count += (floor.empty() || key_of(row) > floor) && (ceiling.empty() || key_of(row) < ceiling) ? 1 : 0;
        }
        if (count > limit_ && (&job_.payload == key_of_item.get() || planner::is_always_defined(job_.payload))) {
            std::ranges::nth_element(rows, rows + limit_, rows + count, {}, key_of);
            std::sort(rows, rows + (count = limit_));
        }
        return {rows, count};
    }

    Pipeline& pipeline_;
    const SortJob& job_;
    const std::size_t limit_;
    support::Sorter::Input rows_;
    KeyBound floor_;
    KeyBound ceiling_;
    std::size_t morsels_read_ = 0;

    const Value* keys_ = nullptr;
    Selection chosen_;                 ///< Which of `keys_` are wanted.
    const Value* payloads_ = nullptr;  ///< Of the chosen rows.
};

/// With no `payload`, the rows carry the plan's projection. If `estimates`, it may find that a ceiling was too low, and
/// then returns null.
std::unique_ptr<SortedRows> sort_rows(Execution& execution, const PipelinePlan& input, const RowRequest& request,
                                      std::size_t memory, const planner::Term* payload, bool estimates) {
    const std::vector<planner::Operator>& operators = execution.plan.physical->operators;
    const OperatorNumber projection = input.end + 1;
    auto rows = std::make_unique<SortedRows>();
    const SortJob job{
        .key = std::get<planner::Sort>(operators[input.end]).key,
        .payload = payload != nullptr ? *payload : *std::get<planner::Project>(operators[projection]).term,
        .request = request,
        .memory = memory,
        .number = input.end,
        .payload_number = payload != nullptr ? unnumbered : projection,
        .result = *rows,
        .morsel_count = estimates ? input.source->morsels_left() : 0};
    std::size_t count = 0;
    std::string_view lowest_ceiling;
    const auto sinks = drain<SortSink>(execution, input, job);
    for (const auto& sink : sinks) {
        count += sink->count();
        if (lowest_ceiling.empty() || (!sink->ceiling().empty() && sink->ceiling() < lowest_ceiling))
            lowest_ceiling = sink->ceiling();
    }
    if (estimates && !lowest_ceiling.empty() && rows->sorter.count_in_memory_up_to(lowest_ceiling) < request.count)
        return nullptr;
    rows->sorter.start_merge([&] { execution.check_interrupts(); });
    if (!execution.profile.empty()) {
        execution.profile[input.end].rows += std::min(count, request.count);
        if (payload == nullptr) execution.profile[projection].rows += std::min(count, request.count);
    }
    return rows;
}

/// Sorts items of which only the first are wanted. To keep those of all that it has seen, a thread has to take in
/// several times as many. But tiles are in the order of a hash, and so are mostly a fair sample, from which it can tell
/// early about where the last wanted row will be. If that proves wrong, the scan runs again.
std::unique_ptr<SortedRows> sort_first_rows(Execution& execution, PipelinePlan& input, const RowRequest& request,
                                            const planner::Term* payload, ItemScanner& items) {
    constexpr std::size_t min_count = 500;
    constexpr std::size_t min_morsels = 16;
    constexpr std::size_t bytes_for_a_row = 256;
    const std::size_t memory = execution.memory.before_spilling();
    if (input.first == 1 && items.has_tiles() && input.source->morsels_left() >= min_morsels &&
        request.count >= min_count &&
        request.count <=
            std::min<std::size_t>(memory / bytes_for_a_row, max_batch_rows * input.source->morsels_left() / 2)) {
        if (auto rows = sort_rows(execution, input, request, memory, payload, true)) return rows;
        input.source = items.scan({});
    }
    return sort_rows(execution, input, request, memory, payload, false);
}

class FetchedRows final : public RowStream {
public:
    FetchedRows(Execution& execution, std::unique_ptr<SortedRows> item_keys, const RowRequest& request,
                ItemScanner& items)
        : execution_(execution),
          item_keys_(std::move(item_keys)),
          left_(request.count),
          needs_positions_(request.needs_positions),
          items_(items) {}

    bool skip() override {
        --left_;
        return item_keys_->skip();
    }

    bool next(Row& row) override {
        if (!rows_) {
            // The fetched items take their sort keys for their own, so that those become the rows' positions.
            const auto supply = [this](std::string_view& key, std::string_view& position) {
                Row sorted;
                if (left_ == 0 || !item_keys_->next(sorted)) return false;
                --left_;
                key = sorted.value.as_string();
                position = sorted.position;
                return true;
            };
            rows_ = project(execution_, {items_.fetch(supply)}, position_, {.needs_positions = needs_positions_});
        }
        return rows_->next(row);
    }

private:
    Execution& execution_;
    const std::unique_ptr<SortedRows> item_keys_;
    std::size_t left_;
    const bool needs_positions_;
    ItemScanner& items_;
    const planner::Key position_ = {{key_of_item, false, planner::KeyPart::Form::Bytes}};
    std::unique_ptr<RowStream> rows_;
};

}  // namespace

bool SortedRows::next(Row& row) {
    const bool has_row = std::exchange(is_put_back_, false) || sorter.next(entry_);
    if (failure_ && (!has_row || entry_.key > failed_key_)) std::rethrow_exception(failure_);
    if (has_row) row = {Value::decode(entry_.value), entry_.key};
    return has_row;
}

void SortedRows::fail_at(std::string_view key) {
    const std::scoped_lock lock(mutex_);
    if (failure_ && failed_key_ < key) return;
    failure_ = std::current_exception();
    failed_key_ = key;
}

std::unique_ptr<RowStream> sort(Execution& execution, PipelinePlan input, const RowRequest& request,
                                ItemScanner& items) {
    const auto& sort = std::get<planner::Sort>(execution.plan.physical->operators[input.end]);
    if (!sort.may_defer_projection || request.count - request.skipped > max_fetched_late || !items.has_tiles())
        return sort_first_rows(execution, input, request, nullptr, items);
    return std::make_unique<FetchedRows>(
        execution, sort_first_rows(execution, input, request, key_of_item.get(), items), request, items);
}

std::unique_ptr<SortedRows> sort_to_keep(Execution& execution, const PipelinePlan& input, const RowRequest& request,
                                         std::size_t memory) {
    return sort_rows(execution, input, request, memory, nullptr, false);
}

}  // namespace orrery::executor
