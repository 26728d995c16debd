#pragma once

// The physical plan: the operators that the executor runs, and that `explain` prints.
//
// A query reads one container, so each operator has one input, and the tree is kept as a list from its leaf to its
// root. Only subqueries within terms branch off. Operators exchange rows that hold the current item and the values of
// slots. An Aggregate ends one pipeline and is the source of the next.
//
//   (Scan | OneRow)  (Step | Enumerate | Normalize | Rank | Aggregate)...  [[Search] Sort]  Project  [Limit]

#include <variant>
#include <vector>

#include "planner/logical/plan.h"

namespace orrery::planner {

/// One part of a *normalised key*: bytes that sort as the rows do.
struct KeyPart {
    enum class Form : std::uint8_t {
        Any,      ///< Any value, written as its sort key.
        Counter,  ///< An integer, written as eight bytes.
        Bytes,    ///< A string that is already a key.
    };

    TermPtr term;
    bool descending = false;
    Form form = Form::Any;
};

using Key = std::vector<KeyPart>;

/// Gives the items on the route. Where the route names whole keys and ids, it looks them up.
struct Scan {};

/// Gives one row with nothing in it, for a query without FROM.
struct OneRow {};

/// Numbers from 0 the rows that have come from each row of the pipeline's source.
struct Enumerate {
    Slot slot;
};

/// Sets `slot` to the normalised key of each row.
struct Normalize {
    Key key;
    Slot slot;
};

/// Sets `slot` to each item's score in ORDER BY RANK. It first reads all items for the statistics of their words, and
/// to fuse several rankings also the rows that the operators before it give.
struct Rank {
    Ranking ranking;
    Slot slot;
    bool is_search = false;  ///< It has one score with an index, and drops rows as a Search does.
};

/// Sets `slot` to `score`, a call that has an index, by which the Sort after it puts the greatest first. It drops the
/// rows that the index shows to be behind those that the Sort wants, and does not keep the order of the others.
struct Search {
    TermPtr score;
    Slot slot;
};

/// Hash aggregation, which also serves DISTINCT. Its groups come in no particular order.
struct Aggregate {
    Grouping grouping;
    TermPtr position{};  ///< The normalised key of a row, if an aggregate depends on their order.
    bool is_distinct = false;
};

/// Orders the rows by a key that no two of them share, so that a later page can resume after any one.
struct Sort {
    Key key;
    /// The projection needs only the item, so it may wait until it is known which rows are wanted.
    bool may_defer_projection = false;
};

/// Gives the value of `term` for each row in which that is defined.
struct Project {
    TermPtr term;
    Key position{};  ///< Where there is no Sort: the key by which the rows are already in order.
};

/// Applies the plan's OFFSET, LIMIT and TOP.
struct Limit {};

using Operator = std::variant<Scan, OneRow, Step, Enumerate, Normalize, Rank, Search, Aggregate, Sort, Project, Limit>;

struct PhysicalPlan {
    /// The last operator of a type, or null.
    template <typename Type>
    const Type* find() const {
        for (auto op = operators.rbegin(); op != operators.rend(); ++op) {
            if (const Type* found = std::get_if<Type>(&*op)) return found;
        }
        return nullptr;
    }

    std::vector<Operator> operators;
};

}  // namespace orrery::planner
