#pragma once

// A term that reads one column has one value for each entry of that column's dictionary, however many rows there are.
// Most such terms also change their value only at a few *cuts* in the sorted dictionary: `c.n < 5` where a type begins,
// and on either side of 5. They are evaluated once for each *piece* between two cuts, by the evaluator that rows use.

#include <functional>
#include <optional>

#include "executor/evaluator.h"
#include "store/tiles/tile_reader.h"

namespace orrery::executor {

/// What one thread works on tiles with. The first columns of the reader are the plan's paths.
struct ColumnSource {
    /// Makes a row of the open tile the evaluator's current one.
    void stand_on(std::size_t row) const {
        evaluator.tick();
        evaluator.arena.clear();
        evaluator.item.set(reader, row);
    }

    store::tiles::TileReader& reader;
    Evaluator& evaluator;
};

/// A variable that ranges over the elements of the array at a path.
struct ElementVariable {
    /// Whether `term` is the variable, or a path from it.
    bool is_root_of(const planner::Term& term) const;
    store::tiles::ColumnPath column_path(std::span<const json::PropertyName> names) const;

    planner::Slot slot;
    const planner::Term& array;
};

class ColumnTerm {
public:
    /// Empty where the column does not tell, and the item has to be read.
    using Outcome = std::optional<json::Value>;

    /// Empty unless `term` is pure and reads just one path: of the item, or else of `element`.
    static std::optional<ColumnTerm> make(const planner::TermPtr& term, ColumnSource source,
                                          const ElementVariable* element = nullptr);

    store::tiles::TileReader::ColumnNumber column_number() const { return column_number_; }
    bool has_few_cuts() const { return has_few_cuts_; }

    /// The term's value where the path has no value.
    Outcome outcome_if_missing() const { return evaluate(json::Value()); }

    /// Calls `visit` for each piece of the open tile's dictionary that may occur, in order. An outcome is borrowed for
    /// the call. With only a few rows to speak for, a large dictionary is one piece that does not tell.
    void for_each_piece(std::size_t row_count, const std::function<void(store::tiles::CodeRange, Outcome)>& visit);

private:
    ColumnTerm(planner::TermPtr term, store::tiles::TileReader::ColumnNumber column_number, ColumnSource source);

    bool is_column(const planner::Term& term) const;
    bool find_cuts(const planner::Term& term);
    bool find_cuts_of_test(const planner::Term& test, const planner::Term& other);
    void list_piece_starts(const store::tiles::Column& column, std::size_t row_count);
    Outcome evaluate(json::Value value) const;

    planner::TermPtr term_;  ///< With the evaluator's spare slot in place of the path.
    store::tiles::TileReader::ColumnNumber column_number_;
    ColumnSource source_;

    std::vector<json::Value> cut_values_;
    std::vector<std::string> cut_prefixes_;
    /// If so, the term also cannot tell apart two objects, or two arrays of one length.
    bool has_few_cuts_;
    std::vector<store::tiles::Code> piece_starts_;
};

}  // namespace orrery::executor
