#pragma once

#include <cstddef>
#include <limits>
#include <string_view>

#include "core/json/value.h"

namespace orrery::executor {

/// A finished row, borrowed until its stream moves.
struct Row {
    json::Value value;
    /// A stream that is opened with this resumes after the row. It is set only if it was asked for.
    std::string_view position;
};

/// Which rows of a result are wanted.
struct RowRequest {
    static constexpr std::size_t all = std::numeric_limits<std::size_t>::max();

    std::string_view resume_after{};  ///< A row's position, or empty to start at the beginning.
    std::size_t count = all;          ///< No more rows than this will be read or skipped.
    std::size_t skipped = 0;          ///< So many of the first ones will be skipped.
    bool needs_positions = false;
};

/// The rows of a result, in order.
class RowStream {
public:
    virtual ~RowStream() = default;

    /// Moves to the next row; false after the last.
    virtual bool next(Row& row) = 0;

    /// Passes over the next row, before any is read; false if there is none.
    virtual bool skip() {
        Row row;
        return next(row);
    }
};

}  // namespace orrery::executor
