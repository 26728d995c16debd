#pragma once

// The queries that an application runs, from a script or from a log.

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "orrery/explain.h"
#include "planner/logical/plan.h"

namespace orrery::advisor {

inline constexpr std::size_t max_queries = 10'000;
inline constexpr std::size_t max_script_size = std::size_t{32} << 20;

/// A place in a file. Lines and columns count from 1, and columns count characters.
struct Place {
    std::string file{};
    std::size_t line = 1;
    std::size_t column = 1;

    /// "file:line:column"
    std::string text() const;
};

/// A query with its values.
struct Call {
    std::string sql;
    Parameters parameters{};
    /// The part of its query's frequency that this call represents.
    double weight = 1;
    std::vector<planner::Confinement> partition_key{};  ///< The key that the request gave as an option, if any.
};

/// A query of a script, or all the entries of a log that differ only in their values.
struct Query {
    /// Converts a byte offset in the first call's text to a place in the file. In a log, it gives the entry's start.
    Place place_of(std::size_t offset) const;
    /// The first call's text without the comments above it.
    std::string_view text() const;
    /// The size in bytes of the comments above the first call's text.
    std::size_t text_offset() const;

    Place start;
    bool is_logged = false;
    std::vector<Call> calls{};  ///< A script's query has one. A logged query has a uniform sample.
    double frequency = 1;
    std::string name{};
    std::vector<std::string> allowed_rules{};  ///< The rules of `lint` that a comment turns off.
};

/// Reads `;`-separated queries, or a log: JSON objects with `query`, `parameters` and `partitionKey`. The queries are
/// not parsed, so an invalid one is not an error here.
///
/// In a script, the comments `-- name: TEXT`, `-- frequency: NUMBER` and `-- orrery: allow RULE` describe their query.
/// If a log names several containers, `container` is required, and only that container's entries are read.
/// Throws an Error that names `file` and the line.
std::vector<Query> read_workload(std::istream& input, const std::string& file,
                                 const std::optional<std::string>& container = {});

}  // namespace orrery::advisor
