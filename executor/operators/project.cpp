// At first the calling thread reads one morsel after another, as far as rows are asked for. Once the scan has proved
// long, all threads read ahead over the next morsels, each into a buffer of its own, and the buffers are given out in
// order.

#include "executor/operators/project.h"

#include <exception>
#include <mutex>

#include "core/support/output_buffer.h"
#include "executor/operators/normalized_key.h"

namespace orrery::executor {
namespace {

using json::Value;

/// So many morsels are read before the first read-ahead. Each then takes as many as all that came before it.
constexpr std::size_t morsels_before_read_ahead = 2;
/// A read-ahead takes no more morsels once it holds this much, and pauses a morsel that alone holds half as much.
constexpr std::size_t max_read_ahead_bytes = std::size_t{4} << 20;

/// The rows of one morsel: some that are buffered, and then those that its pipeline has yet to give.
class MorselRows {
public:
    MorselRows(std::size_t number, std::unique_ptr<Pipeline> reader) : morsel(number), pipeline(std::move(reader)) {}

    void push(Value value, std::string_view position) {
        const Sizes sizes{static_cast<std::uint32_t>(position.size()), static_cast<std::uint32_t>(encoded_size(value))};
        char* at = buffer_.reserve(sizeof sizes + sizes.position + sizes.value);
        bytes::store(at, sizes);
        encode(value, bytes::copy(position, at + sizeof sizes));
        buffer_.advance(sizeof sizes + sizes.position + sizes.value);
    }

    bool is_empty() const { return read_ == buffer_.size(); }
    std::size_t buffered_bytes() const { return buffer_.size() - read_; }
    void clear() { buffer_.truncate(read_ = 0); }

    Row front() const {
        const char* at = &buffer_.view()[read_];
        const auto sizes = bytes::load<Sizes>(at);
        return {Value::decode({at + sizeof sizes + sizes.position, sizes.value}), {at + sizeof sizes, sizes.position}};
    }
    void pop() {
        const auto sizes = bytes::load<Sizes>(&buffer_.view()[read_]);
        read_ += sizeof sizes + sizes.position + sizes.value;
    }

    std::size_t morsel;
    std::unique_ptr<Pipeline> pipeline;  ///< Null once it has given all.
    /// What stopped a read-ahead. It fails the query only if the rows before it are not enough.
    std::exception_ptr failure;

private:
    struct Sizes {
        std::uint32_t position;
        std::uint32_t value;
    };

    support::OutputBuffer buffer_;
    std::size_t read_ = 0;
};

class Projection final : public RowStream {
public:
    Projection(Execution& execution, PipelinePlan input, const planner::Key& position, const RowRequest& request)
        : execution_(execution),
          input_(std::move(input)),
          number_(number_of_projection(*execution.plan.physical)),
          term_(*std::get<planner::Project>(execution.plan.physical->operators[number_]).term),
          position_(position),
          request_(request) {}

    bool next(Row& row) override {
        for (;;) {
            MorselRows* least = nullptr;
            for (MorselRows& rows : std::span(morsels_).subspan(first_, end_ - first_)) {
                if (refill(rows) && (least == nullptr || rows.front().position < least->front().position))
                    least = &rows;
            }
            if (least != nullptr) {
                row = least->front();
                least->pop();
                --request_.count;
                return true;
            }
            if (!open_next_morsels()) return false;
        }
    }

private:
    /// Moves on to the next morsel and those that overlap it.
    bool open_next_morsels() {
        first_ = end_;
        if (first_ == morsels_.size()) {
            morsels_.clear();
            first_ = end_ = 0;
            if (execution_.threads > 1 && taken_ >= morsels_before_read_ahead) read_ahead();
        }
        do {
            if (end_ == morsels_.size()) {
                execution_.check_interrupts();
                std::optional<MorselRows> opened = open_morsel();
                if (!opened) return false;
                morsels_.push_back(std::move(*opened));
            }
        } while (input_.source->overlaps_next(morsels_[end_++].morsel));
        return true;
    }

    /// May be called from several threads.
    std::optional<MorselRows> open_morsel() {
        if (input_.source->morsels_left() == 0) return std::nullopt;
        std::unique_ptr<Pipeline> pipeline;
        if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
            pipeline = std::move(idle_.back());
            idle_.pop_back();
        }
        if (!pipeline) pipeline = std::make_unique<Pipeline>(execution_, input_);
        const std::optional<std::size_t> morsel = pipeline->open_next();
        if (!morsel) return std::nullopt;
        ++taken_;
        return MorselRows(*morsel, std::move(pipeline));
    }

    /// False if the morsel has no rows left.
    bool refill(MorselRows& rows) {
        while (rows.is_empty()) {
            if (rows.failure) std::rethrow_exception(rows.failure);
            if (!rows.pipeline) return false;
            rows.clear();
            buffer_batch(rows);
        }
        return true;
    }

    /// Returns the number of rows that it added.
    std::size_t buffer_batch(MorselRows& rows) {
        Pipeline& pipeline = *rows.pipeline;
        const Workspace::Timing timing(pipeline.workspace, number_);
        const bool needs_positions = request_.needs_positions || !request_.resume_after.empty() ||
                                     input_.source->overlaps_next(rows.morsel) ||
                                     (rows.morsel > 0 && input_.source->overlaps_next(rows.morsel - 1));
        const Value* values = nullptr;
        const Value* positions = nullptr;
        pipeline.output.limit_rows(request_.count);
        const Batch* batch = pipeline.output.next([&](Batch& some) {
            values = json::to_values(pipeline.evaluator.evaluate(term_, some), some.size(), pipeline.workspace.arena);
            if (needs_positions) positions = normalize(position_, some, pipeline.evaluator);
        });
        if (batch == nullptr) {
            const std::scoped_lock lock(mutex_);
            idle_.push_back(std::move(rows.pipeline));
            return 0;
        }
        std::size_t count = 0;
        for (std::size_t row = 0; row < batch->size(); ++row) {
            const std::string_view position = needs_positions ? positions[row].as_string() : "";
            if (!values[row].is_defined() || (!request_.resume_after.empty() && position <= request_.resume_after))
                continue;
            rows.push(values[row], position);
            ++count;
        }
        timing.add_rows(count);
        return count;
    }

    void read_ahead() {
        const std::size_t most_taken = taken_ + std::max<std::size_t>(taken_, execution_.threads);
        std::atomic<std::size_t> bytes = 0;
        std::atomic<std::size_t> count = 0;
        share_morsels(execution_, *input_.source, [&](std::size_t /*thread*/) {
            if (taken_ >= most_taken || bytes >= max_read_ahead_bytes || count >= request_.count) return false;
            std::optional<MorselRows> rows = open_morsel();
            if (!rows) return false;
            std::size_t own = 0;
            try {
                while (rows->pipeline && own < request_.count && rows->buffered_bytes() < max_read_ahead_bytes / 2)
                    own += buffer_batch(*rows);
            } catch (const Error&) {
                rows->failure = std::current_exception();
                own = request_.count / 2 + 1;
            }
            count += own;
            bytes += rows->buffered_bytes();
            const std::scoped_lock lock(mutex_);
            morsels_.push_back(std::move(*rows));
            return true;
        });
        std::ranges::sort(morsels_, {}, &MorselRows::morsel);
    }

    Execution& execution_;
    const PipelinePlan input_;
    const OperatorNumber number_;
    const planner::Term& term_;
    const planner::Key& position_;
    RowRequest request_;

    /// The morsels that have been opened, in order. Rows are being given from those from `first_` up to `end_`.
    std::vector<MorselRows> morsels_;
    std::size_t first_ = 0;
    std::size_t end_ = 0;
    std::atomic<std::size_t> taken_ = 0;

    std::mutex mutex_;
    std::vector<std::unique_ptr<Pipeline>> idle_;
};

}  // namespace

std::unique_ptr<RowStream> project(Execution& execution, PipelinePlan input, const planner::Key& position,
                                   const RowRequest& request) {
    return std::make_unique<Projection>(execution, std::move(input), position, request);
}

OperatorNumber number_of_projection(const planner::PhysicalPlan& plan) {
    return plan.operators.size() - (std::holds_alternative<planner::Limit>(plan.operators.back()) ? 2 : 1);
}

}  // namespace orrery::executor
