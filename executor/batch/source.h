#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "executor/batch/operator.h"

namespace orrery::executor {

/// The first operator of a pipeline: one thread's way through a source. It clears the arena for each batch.
class Reader : public Operator {
public:
    /// Opens the first morsel that no reader of the source has taken, and returns its number. Nothing if none is left.
    virtual std::optional<std::size_t> open_next() = 0;
};

/// What a pipeline reads. It is divided into *morsels*, which threads can read side by side. A source of items gives
/// them in the order of their keys, within each morsel and from one to the next.
class Source {
public:
    virtual ~Source() = default;

    /// May be called from several threads. The source and `workspace` must outlive the reader.
    virtual std::unique_ptr<Reader> make_reader(Workspace& workspace) = 0;

    /// The most morsels that may be left to take.
    virtual std::size_t morsels_left() const = 0;

    /// Whether the keys of a morsel are interleaved with those of the next one, so that their rows have to be merged.
    virtual bool overlaps_next(std::size_t /*morsel*/) const { return false; }
};

/// Hands out the numbers of a known count of morsels. Safe to share between threads.
class MorselCounter {
public:
    explicit MorselCounter(std::size_t count = 0) : count_(count) {}

    void set_count(std::size_t count) { count_ = count; }
    std::size_t left() const { return count_ - std::min<std::size_t>(next_, count_); }

    std::optional<std::size_t> take() {
        const std::size_t morsel = next_++;
        return morsel < count_ ? std::optional(morsel) : std::nullopt;
    }

private:
    std::size_t count_;
    std::atomic<std::size_t> next_ = 0;
};

/// Has each thread call `consume(thread)`, which deals with one morsel of `source`, until that returns false, and then
/// `finish(thread)`. Threads are numbered below `execution.threads`, and others join the caller only once the work has
/// proved long. Rethrows the first failure.
void share_morsels(Execution& execution, const Source& source, const std::function<bool(std::size_t thread)>& consume,
                   const std::function<void(std::size_t thread)>& finish = {});

}  // namespace orrery::executor
