#pragma once

#include <algorithm>
#include <limits>
#include <optional>

#include "executor/batch/batch.h"
#include "executor/batch/workspace.h"

namespace orrery::executor {

/// One step of a pipeline, for one thread.
class Operator {
public:
    virtual ~Operator() = default;

    /// The next batch of the open morsel, which has at least one row and lasts until the next call. Null at the end of
    /// the morsel, after which the operator is ready for another. Rows keep their order, except in a search before a
    /// sort.
    virtual Batch* next() = 0;
};

/// Takes an operator's batches, and computes something for each in bounded memory. If the values computed for a batch
/// grow too large, or a row raises an error, it starts again with fewer rows at a time. So an error is thrown only once
/// all the rows before it have been given, and a query that needs no more than those does not fail.
class Input {
public:
    Input(Operator& source, Workspace& workspace) : source_(source), workspace_(workspace) {}

    /// From now on, a larger batch is taken in slices.
    void limit_rows(std::size_t count) { max_rows_ = std::max<std::size_t>(count, 1); }

    /// Calls `compute` on the next batch and returns that, or null at the end. `compute` may be abandoned midway.
    template <typename Compute>
    Batch* next(const Compute& compute) {
        json::Arena& arena = workspace_.arena;
        while (Batch* batch = next_slice()) {
            const std::size_t mark = batch->mark();
            try {
                const Allowance allowance(arena, batch->size());
                compute(*batch);
                done_ += batch->size();
                return batch;
            } catch (const json::ArenaFull&) {
                if (batch->size() == 1) throw;
                batch->rewind(mark);
                fitting_rows_ = std::max<std::size_t>(batch->size() / 8, 1);
            } catch (const Error& error) {
                if (batch->size() == 1 || error.status() != Status::BadRequest) throw;
                batch->rewind(mark);
                rows_before_error_ = batch->size() / 2;
            }
        }
        return nullptr;
    }

private:
    /// Lowers the arena's limit while several rows are computed. A single row may use all of it.
    class Allowance {
    public:
        Allowance(json::Arena& arena, std::size_t rows) : arena_(arena), limit_(arena.limit()) {
            constexpr std::size_t bytes_for_a_batch = std::size_t{8} << 20;
            if (rows > 1) arena.set_limit(std::min(limit_, arena.size() + bytes_for_a_batch));
        }
        Allowance(const Allowance&) = delete;
        Allowance& operator=(const Allowance&) = delete;
        ~Allowance() { arena_.set_limit(limit_); }

    private:
        json::Arena& arena_;
        std::size_t limit_;
    };

    Batch* next_slice() {
        workspace_.tick();
        if (whole_ != nullptr && done_ < whole_size_) {
            workspace_.arena.rewind(mark_);
        } else {
            if ((whole_ = source_.next()) == nullptr) return nullptr;
            whole_size_ = whole_->size();
            done_ = 0;
            rows_before_error_ = whole_size_;
            mark_ = workspace_.arena.mark();
        }
        const std::size_t size = std::min({max_rows_, fitting_rows_, rows_before_error_, whole_size_ - done_});
        return size == whole_size_ ? whole_ : &slice_.emplace(*whole_, Selection::range(done_, size));
    }

    Operator& source_;
    Workspace& workspace_;
    std::size_t max_rows_ = std::numeric_limits<std::size_t>::max();
    std::size_t fitting_rows_ = std::numeric_limits<std::size_t>::max();
    std::size_t rows_before_error_ = 0;  ///< Halves with each error in `whole_`, which closes in on the row at fault.
    Batch* whole_ = nullptr;
    std::size_t whole_size_ = 0;
    std::size_t done_ = 0;
    json::Arena::Mark mark_;
    std::optional<Batch> slice_;
};

}  // namespace orrery::executor
