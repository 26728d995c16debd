#include "executor/column_term.h"

#include <algorithm>
#include <numeric>

#include "planner/rewrite/simplify.h"

namespace orrery::executor {
namespace {

using json::Value;
using planner::Term;
using planner::TermKind;
using planner::TermPtr;
using store::tiles::Code;
using store::tiles::CodeRange;
using store::tiles::Column;

/// Evaluating a term on a row costs about as much as on this many entries of a dictionary.
constexpr std::size_t entries_per_row = 3;
/// And so does finding a cut.
constexpr std::size_t entries_per_cut = 6;

bool reads_only_shape(const Term& call) {
    constexpr std::string_view names[] = {"IS_ARRAY",  "IS_BOOL",      "IS_DEFINED", "IS_NULL",     "IS_NUMBER",
                                          "IS_OBJECT", "IS_PRIMITIVE", "IS_STRING",  "ARRAY_LENGTH"};
    return std::any_of(std::begin(names), std::end(names),
                       [&](std::string_view name) { return planner::calls(call, name); });
}

/// If `test`, with this second operand, asks only whether its first has a prefix.
std::optional<std::string> prefix_tested_by(const Term& test, Value operand) {
    if (!operand.is_string()) return std::nullopt;
    if (test.function == &functions::operators::like) return functions::prefix_of_like_pattern(operand.as_string());
    return planner::calls(test, "STARTSWITH") ? std::optional<std::string>(operand.as_string()) : std::nullopt;
}

}  // namespace

bool ElementVariable::is_root_of(const Term& term) const {
    const Term& base = term.kind == TermKind::Member ? term.operand(0) : term;
    return base.kind == TermKind::Variable && base.index == slot;
}

store::tiles::ColumnPath ElementVariable::column_path(std::span<const json::PropertyName> names) const {
    store::tiles::ColumnPath path = store::tiles::ColumnPath(array.names).elements();
    for (const json::PropertyName& name : names) path = path.member(name.text);
    return path;
}

std::optional<ColumnTerm> ColumnTerm::make(const TermPtr& term, ColumnSource source, const ElementVariable* element) {
    const bool reads_other_things = element != nullptr
                                        ? term->reads_item || term->variables != std::vector{element->slot}
                                        : !term->variables.empty();
    if (term->is_volatile || reads_other_things) return std::nullopt;

    TermPtr stand_in = planner::make_variable(source.evaluator.spare_slot());
    const Term* path = nullptr;
    bool has_one_path = true;
    TermPtr rewritten = planner::rewrite(term, [&](const TermPtr& part) -> TermPtr {
        if (element != nullptr ? !element->is_root_of(*part) : part->kind != TermKind::Path) return nullptr;
        has_one_path &= path == nullptr || path->names == part->names;
        path = part.get();
        return stand_in;
    });
    if (path == nullptr || !has_one_path || rewritten->reads_item) return std::nullopt;
    const std::size_t column =
        element != nullptr ? source.reader.add_column(element->column_path(path->names)) : path->index;
    return ColumnTerm(std::move(rewritten), column, source);
}

ColumnTerm::ColumnTerm(TermPtr term, store::tiles::TileReader::ColumnNumber column_number, ColumnSource source)
    : term_(std::move(term)), column_number_(column_number), source_(source), has_few_cuts_(find_cuts(*term_)) {}

bool ColumnTerm::is_column(const Term& term) const {
    return term.kind == TermKind::Variable && term.index == source_.evaluator.spare_slot();
}

/// False if some use of the column is not one whose cuts are known.
bool ColumnTerm::find_cuts(const Term& term) {
    if (is_column(term) || term.block) return false;
    if (reads_only_shape(term) && is_column(term.operand(0))) return true;
    if (term.operands.size() == 2) {
        if (is_column(term.operand(0))) return find_cuts_of_test(term, term.operand(1));
        if (is_column(term.operand(1)) && term.kind == TermKind::Compare)
            return find_cuts_of_test(term, term.operand(0));
    }
    return std::all_of(term.operands.begin(), term.operands.end(),
                       [&](const TermPtr& operand) { return find_cuts(*operand); });
}

bool ColumnTerm::find_cuts_of_test(const Term& test, const Term& other) {
    const planner::Knowledge known = source_.evaluator.execution.bindings.value_of(other);
    if (!known) return false;
    if (auto prefix = prefix_tested_by(test, *known)) {
        cut_prefixes_.push_back(std::move(*prefix));
        return true;
    }
    const std::size_t first = cut_values_.size();
    if (test.kind == TermKind::Compare) {
        cut_values_.push_back(*known);
    } else if (test.kind == TermKind::In) {
        for (const Value element : known->elements()) cut_values_.push_back(element);
    } else {
        return false;
    }
    return std::none_of(cut_values_.begin() + static_cast<std::ptrdiff_t>(first), cut_values_.end(),
                        [](Value value) { return value.is_container(); });
}

/// Leaves the list empty if that many pieces are not worth evaluating.
void ColumnTerm::list_piece_starts(const Column& column, std::size_t row_count) {
    const std::size_t entries = column.first_array_code() - store::tiles::first_number_code;
    const std::size_t cost_of_cuts = (cut_values_.size() + cut_prefixes_.size()) * entries_per_cut;
    const bool uses_cuts = has_few_cuts_ && cost_of_cuts < entries;
    piece_starts_.clear();
    if ((uses_cuts ? cost_of_cuts : entries) > std::max(row_count, entries_per_cut) * entries_per_row) return;
    if (!uses_cuts) {
        piece_starts_.resize(column.code_count() + 1);
        return std::iota(piece_starts_.begin(), piece_starts_.end(), 0);
    }

    for (Code code = 0; code <= store::tiles::first_number_code; ++code) piece_starts_.push_back(code);
    piece_starts_.push_back(column.first_string_code());
    for (const Value value : cut_values_) {
        const auto [begin, end] = column.equal_range(value);
        piece_starts_.insert(piece_starts_.end(), {begin, end});
    }
    for (const std::string& prefix : cut_prefixes_) {
        piece_starts_.push_back(column.equal_range(Value::string(prefix)).begin);
        piece_starts_.push_back(column.equal_range(Value::string(prefix + '\xFF')).begin);
    }
    for (Code code = column.first_array_code(); code <= column.code_count(); ++code) piece_starts_.push_back(code);
    std::sort(piece_starts_.begin(), piece_starts_.end());
}

void ColumnTerm::for_each_piece(std::size_t row_count, const std::function<void(CodeRange, Outcome)>& visit) {
    const Column& column = source_.reader.column(column_number_);
    list_piece_starts(column, row_count);
    if (piece_starts_.empty()) return visit({0, column.code_count()}, std::nullopt);
    for (std::size_t i = 1; i < piece_starts_.size(); ++i) {
        const CodeRange piece{piece_starts_[i - 1], piece_starts_[i]};
        if (!column.may_hold(piece)) continue;
        if (piece.begin < column.first_array_code()) {
            visit(piece, evaluate(column.value(piece.begin)));
        } else {
            visit(piece, has_few_cuts_ && piece.begin != column.opaque_code() ? evaluate(column.shape(piece.begin))
                                                                              : std::nullopt);
        }
    }
}

ColumnTerm::Outcome ColumnTerm::evaluate(Value value) const {
    Evaluator& evaluator = source_.evaluator;
    evaluator.tick();
    evaluator.arena.clear();
    evaluator.set(evaluator.spare_slot(), value);
    try {
        return evaluator.evaluate(*term_);
    } catch (const Error& error) {
        // No row that gets this far need have the value. If one does, it fails in the same way.
        if (error.status() != Status::BadRequest) throw;
        return std::nullopt;
    }
}

}  // namespace orrery::executor
