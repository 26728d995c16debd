#pragma once

// What can be said about a query without any data.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "orrery/error.h"
#include "orrery/json.h"

namespace orrery {

/// The value of a query's parameter. The name includes its `@`.
struct Parameter {
    std::string name;
    Json value;
};
using Parameters = std::vector<Parameter>;

enum class RouteKind : std::uint8_t {
    SinglePartition,  ///< Exactly one full key.
    Targeted,         ///< Any other finite set of full keys and key prefixes.
    FanOut,           ///< Every partition.
    Empty,            ///< No item can match, so none is read.
};

/// "single-partition", "targeted", "fan-out" or "empty".
std::string_view to_string(RouteKind route);

/// The items that a query can match, by their partition keys. It may be too wide, but is never too narrow.
struct Route {
    RouteKind kind = RouteKind::FanOut;
    /// The keys and key prefixes, none under another; one empty prefix for a fan-out. A missing value is undefined. A
    /// parameter without a value appears as `{"parameter": "@name"}`, or as `{"elementsOf": "@name"}` if it is a list.
    std::vector<PartitionKey> prefixes{{}};
    /// If the whole key and the id are known, so that items can be looked up: the ids under any of the keys.
    std::vector<Json> ids{};
    /// For each level of the key, whether the filter leaves only finitely many values, even after a level that is open.
    std::vector<bool> fixed_levels{};

    /// Whether any item under this key or key prefix lies on the route.
    bool reaches(const PartitionKey& key_or_prefix) const;
};

/// Something that runs here but that the service may refuse, or that is unlikely to do what was meant.
struct QueryWarning {
    std::string rule;  ///< A stable name, such as "composite-index".
    std::string message;
    QueryPosition position;
};

struct OperatorStatistics {
    std::uint64_t rows = 0;  ///< The rows that it gave.
    /// The time that all threads spent in it and in its subqueries, but not in the operators before it.
    std::chrono::nanoseconds time{0};
};

/// An operator of the physical plan, with the operators that it reads.
struct PlanNode {
    enum class Kind : std::uint8_t {
        Scan,
        PointRead,
        OneRow,  ///< The source of a query without FROM.
        Filter,
        Compute,
        Unnest,
        Enumerate,
        SortKey,
        Rank,
        Aggregate,
        Distinct,
        Sort,
        TopK,
        Project,
        Limit,
        Subquery,      ///< The last operator of one.
        Omitted,       ///< Stands for the middle of a plan of more than 40 operators.
        TextSearch,    ///< Filters or scores rows by a full-text index.
        VectorSearch,  ///< Filters or scores rows by a vector index.
    };

    std::string text{};  ///< Such as "Filter: c.total > 10".
    /// The operator whose rows it takes, if any, and then the subqueries that it evaluates.
    std::vector<PlanNode> inputs{};
    /// Its place in Explanation::operators and in QueryStatistics::operators. An operator within a subquery has none.
    std::optional<std::size_t> number{};
    Kind kind = Kind::Scan;
    /// The expression in the query's text that it evaluates, if it has one.
    std::optional<SourceSpan> span{};
    /// Set by Rows::explain for an operator that has a number, if the run is profiled.
    std::optional<OperatorStatistics> statistics{};
};

struct Explanation {
    RouteKind route = RouteKind::FanOut;
    /// The keys and key prefixes to read, none under another; one empty prefix for a fan-out. A parameter that was
    /// given no value appears as `{"parameter": "@name"}`.
    std::vector<PartitionKey> prefixes{};
    /// Whether the full key and the id are known, so that items are looked up and nothing is scanned.
    bool point_read = false;
    std::string reason{};
    /// The condition that would narrow the route; empty if none would.
    std::string suggestion{};
    /// What runs, in the order in which rows pass through.
    std::vector<std::string> operators{};
    std::vector<QueryWarning> warnings{};

    struct Partitions {
        std::size_t routed;
        std::size_t total;
    };
    /// Physical partitions; known only for a container.
    std::optional<Partitions> partitions{};
    /// The operators as a tree, whose root gives the query's rows.
    PlanNode plan{};
};

/// How `sql` would run on a container with these partition key paths. A parameter without a value stands for some
/// one value. Throws Error{BadRequest} for a query or a key definition that the service would refuse.
Explanation explain(std::string_view sql, const std::vector<std::string>& partition_key,
                    const Parameters& parameters = {});

/// `sql` laid out with a clause on each line. Checks its syntax, but resolves no names.
std::string format_query(std::string_view sql);

}  // namespace orrery
