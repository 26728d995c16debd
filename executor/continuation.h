#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "planner/rewrite/bindings.h"

namespace orrery::executor {

/// Where a page ended. It names no partition, so it holds across splits.
struct Continuation {
    std::uint64_t rows_consumed = 0;  ///< On this page and those before it, with the ones that OFFSET skipped.
    std::string position{};           ///< The normalised key of the last row.
};

/// A token travels in a header, so it holds a long position in brief: its start, a hash of its middle, and its end,
/// which tells the rows of one sort key apart.
class AbridgedPosition {
public:
    /// Empty if `position`, from a token, is whole.
    static std::optional<AbridgedPosition> of(std::string_view position);

    /// Sorts before the whole position.
    std::string_view start() const;
    /// The whole position, if `other` differs from it at most in its end.
    std::optional<std::string> restore_from(std::string_view other) const;

private:
    explicit AbridgedPosition(std::string_view bytes) : bytes_(bytes) {}

    std::string_view bytes_;
};

/// What a token is tied to, besides the query's parameters.
struct TokenScope {
    std::string_view container_rid;
    std::string_view text;  ///< That of the query, or of all the queries that may resume each other.
};

/// Opaque text that is safe in a URL, a header and a shell.
std::string to_token(const Continuation& continuation, const TokenScope& scope, const planner::Bindings& bindings);

/// Throws Error{BadRequest} if `token` is damaged, or is from another query, other parameters or another container.
Continuation from_token(std::string_view token, const TokenScope& scope, const planner::Bindings& bindings);

}  // namespace orrery::executor
