#pragma once

// The planner's form of a query. A *term* is an expression whose names are resolved: functions are pointers,
// variables are numbered slots, and property names are hashed. A *block* is one SELECT: nested loops over an input,
// then optional grouping, a projection and optional DISTINCT.

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/functions/aggregate/accumulators.h"
#include "core/functions/scalar/operators.h"
#include "orrery/syntax.h"

namespace orrery::planner {

struct Term;
struct Block;
using TermPtr = std::shared_ptr<const Term>;
using BlockPtr = std::shared_ptr<const Block>;

/// The number of a variable within one query.
using Slot = std::size_t;

enum class TermKind : std::uint8_t {
    Constant,     ///< `constant`
    Parameter,    ///< Plan::parameters[index]. In a finished plan, found only in Plan::invariants.
    Invariant,    ///< Plan::invariants[index]: the same for every row, so computed once per run.
    Item,         ///< The container's current item.
    ItemNumber,   ///< DOCUMENTID of that item.
    ItemKey,      ///< Bytes that sort as the scan gives the items. Only the physical plan has it.
    Path,         ///< `names`, followed from that item. Equal paths share an `index` into Plan::paths.
    Variable,     ///< Slot `index`.
    Member,       ///< `names`, followed from the operand.
    Apply,        ///< `function` of the operands.
    UserCall,     ///< Plan::user_functions[index] of the operands.
    Compare,      ///< `comparison` of two operands.
    Not,          ///< One operand.
    And,          ///< Two or more operands.
    Or,           ///< Two or more operands.
    In,           ///< Whether the first operand is an element of the second.
    Coalesce,     ///< The first of two operands that is defined.
    Conditional,  ///< Condition, consequent, alternative.
    Array,        ///< Of the operands.
    Object,       ///< Of the operands, under `names`.
    Subquery,     ///< The rows of `block`, reduced as `subquery` says.
};

struct Term {
    TermKind kind;
    std::vector<TermPtr> operands{};
    Json constant{};
    std::size_t index = 0;
    std::vector<json::PropertyName> names{};
    const functions::Function* function = nullptr;
    functions::Comparison comparison{};
    /// It is a search call with an invariant question about a path that has a full-text or vector index.
    bool has_index = false;
    BlockPtr block{};
    syntax::SubqueryKind subquery{};
    const syntax::Expression* source = nullptr;  ///< What the user wrote, for messages.

    // What the term depends on, filled in by `make_term`.
    bool reads_item = false;
    bool is_volatile = false;  ///< Two evaluations on one row may differ.
    bool has_subquery = false;
    std::vector<Slot> variables{};  ///< Sorted; those bound outside the term.
    std::size_t weight = 1;         ///< The nodes that one evaluation may visit.

    bool is_invariant() const { return !reads_item && !is_volatile && !has_subquery && variables.empty(); }
    const Term& operand(std::size_t position) const { return *operands[position]; }
};

/// One level of a block's nested loops.
struct Step {
    enum class Kind : std::uint8_t {
        Filter,   ///< Goes on if `term` is true.
        Bind,     ///< Goes on with `slot` set to `term`, if that is defined.
        Iterate,  ///< Goes on with `slot` set to each element of `term`.
    };
    Kind kind;
    TermPtr term;
    Slot slot = 0;
};

/// Replaces a block's rows by one row per group, in which only these slots and outer ones are set.
struct Grouping {
    struct Key {
        TermPtr term;
        Slot slot;
    };
    struct Aggregate {
        functions::AggregateKind kind;
        TermPtr argument;
        Slot slot;
        const syntax::Expression* source;
    };
    std::vector<Key> keys;  ///< With none there is exactly one group, even of no rows.
    std::vector<Aggregate> aggregates;
};

struct Block {
    enum class Input : std::uint8_t {
        OneRow,  ///< No FROM, or a subquery, whose one row is the row around it.
        Items,   ///< The container.
        Inner,   ///< The rows of `inner`, which reads the container, in `inner_slot`.
    };
    Input input = Input::OneRow;
    BlockPtr inner;
    Slot inner_slot = 0;
    Slot first_slot = 0;  ///< Lower slots belong to the blocks around this one.

    std::vector<Step> steps;  ///< Each filter comes as early as its variables allow.
    std::optional<Grouping> grouping;
    TermPtr projection;  ///< Where it is undefined there is no row.
    bool distinct = false;

    /// Whether it gives at most one row for each row of input.
    bool gives_at_most_one_row() const;
};

/// Completes `term` with what it depends on.
TermPtr make_term(Term term);

/// Whether two terms are the same computation, wherever they were written.
bool same_term(const Term& left, const Term& right);

/// Returns a term's replacement, or null to have its parts considered instead.
using Rewriter = std::function<TermPtr(const TermPtr&)>;

/// Applies `rewriter` from the top down, inside subqueries too.
TermPtr rewrite(const TermPtr& term, const Rewriter& rewriter);
void rewrite(Block& block, const Rewriter& rewriter);

/// Calls `visitor` on `term` and on every term within it, inside subqueries too.
void visit(const Term& term, const std::function<void(const Term&)>& visitor);

}  // namespace orrery::planner
