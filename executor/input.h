#pragma once

// What a block reads. An input is cut into *morsels*: parts that threads can scan side by side. Taken in turn, the
// morsels give their rows in the order of the rows' keys.

#include <memory>
#include <string>
#include <string_view>

#include "executor/evaluator.h"

namespace orrery::executor {

class TileScan;

/// One thread's way through an input.
class Scan {
public:
    virtual ~Scan() = default;

    virtual void open(std::size_t morsel) = 0;
    /// Makes the morsel's next row the evaluator's current one; false when there is none. Sets `filters_passed` to
    /// the number of the block's first steps that the row is known to pass.
    virtual bool next(std::size_t& filters_passed) = 0;

    /// Where the current row is in the input. Borrowed until the scan moves.
    virtual std::string_view key() = 0;
    /// A number that no other row of the input has, and that the row keeps from one run to the next.
    virtual std::uint64_t identity() = 0;

    /// If the open morsel lies in a tile, the way to work on its rows by column. Use it before the first `next`.
    virtual TileScan* tile() { return nullptr; }
};

class Input {
public:
    virtual ~Input() = default;

    virtual std::size_t morsel_count() const = 0;
    /// May be called from several threads.
    virtual std::unique_ptr<Scan> make_scan(Evaluator& evaluator) = 0;
};

/// A finished row, borrowed until its stream moves.
struct Row {
    json::Value value;
    /// A stream that is opened with this resumes after the row. Set only by a stream that was asked to.
    std::string_view position;
};

class RowStream {
public:
    virtual ~RowStream() = default;
    virtual bool next(Row& row) = 0;
};

/// What is wanted of a stream.
struct Demand {
    static constexpr std::size_t unbounded = static_cast<std::size_t>(-1);

    std::size_t rows = unbounded;  ///< No more than this will be read.
    bool needs_positions = false;
    std::string_view resume_after{};  ///< A row's position, or empty to start at the beginning.
};

}  // namespace orrery::executor
