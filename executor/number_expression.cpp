#include "executor/number_expression.h"

#include <algorithm>
#include <limits>

#include "executor/filter_compiler.h"

namespace orrery::executor {
namespace {

using RowList = std::span<const store::tiles::RowNumber>;
using Pointer = std::unique_ptr<NumberExpression>;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Each operator holds a buffer as long as a tile.
constexpr std::size_t max_weight = 100;

class Constant final : public NumberExpression {
public:
    explicit Constant(double number) : number_(number) {}
    void evaluate(RowList rows, double* out) override { std::fill_n(out, rows.size(), number_); }

private:
    double number_;
};

class Stored final : public NumberExpression {
public:
    Stored(store::tiles::TileReader& reader, std::size_t column) : reader_(reader), column_(column) {}
    void evaluate(RowList rows, double* out) override { reader_.column(column_).read_numbers(rows, out); }

private:
    store::tiles::TileReader& reader_;
    std::size_t column_;
};

/// Any other term of one column, by way of a table with its value for each code.
class Tabulated final : public NumberExpression {
public:
    Tabulated(ColumnTerm term, store::tiles::TileReader& reader) : term_(std::move(term)), reader_(reader) {}

    void evaluate(RowList rows, double* out) override {
        const store::tiles::Column& column = reader_.column(term_.column_number());
        table_.assign(column.code_count(), not_a_number);
        term_.for_each_piece(rows.size(), [&](store::tiles::CodeRange piece, ColumnTerm::Outcome outcome) {
            if (outcome && outcome->is_number())
                std::fill(table_.begin() + piece.begin, table_.begin() + piece.end, outcome->as_number());
        });
        column.for_each_code(rows, [&](std::size_t i, store::tiles::Code code) { out[i] = table_[code]; });
    }

private:
    ColumnTerm term_;
    store::tiles::TileReader& reader_;
    std::vector<double> table_;
};

template <typename Operation>
class Arithmetic final : public NumberExpression {
public:
    Arithmetic(Pointer left, Pointer right) : left_(std::move(left)), right_(std::move(right)) {}

    void evaluate(RowList rows, double* out) override {
        right_numbers_.resize(rows.size());
        left_->evaluate(rows, out);
        right_->evaluate(rows, right_numbers_.data());
        std::transform(out, out + rows.size(), right_numbers_.begin(), out, Operation());
    }

private:
    Pointer left_;
    Pointer right_;
    std::vector<double> right_numbers_;
};

class Choice final : public NumberExpression {
public:
    Choice(filters::Filter condition, Pointer consequent, Pointer alternative)
        : condition_(std::move(condition)), consequent_(std::move(consequent)), alternative_(std::move(alternative)) {}

    void evaluate(RowList rows, double* out) override {
        store::tiles::RowSet candidates;
        for (const store::tiles::RowNumber row : rows) candidates.insert(row);
        const Match chosen = condition_->match(candidates);
        consequents_.resize(rows.size());
        consequent_->evaluate(rows, consequents_.data());
        alternative_->evaluate(rows, out);
        for (std::size_t i = 0; i < rows.size(); ++i) {
            const double outcomes[] = {out[i], not_a_number, consequents_[i]};
            out[i] = outcomes[int{chosen.possible.contains(rows[i])} + int{chosen.certain.contains(rows[i])}];
        }
    }

private:
    filters::Filter condition_;
    Pointer consequent_;
    Pointer alternative_;
    std::vector<double> consequents_;
};

Pointer make_choice(const planner::Term& term, ColumnSource source) {
    Pointer consequent = NumberExpression::make(term.operands[1], source);
    Pointer alternative = consequent ? NumberExpression::make(term.operands[2], source) : nullptr;
    if (!alternative) return nullptr;
    return std::make_unique<Choice>(compile_filter(term.operands[0], source), std::move(consequent),
                                    std::move(alternative));
}

Pointer make_negation(const planner::Term& term, ColumnSource source) {
    Pointer operand = NumberExpression::make(term.operands[0], source);
    return operand ? std::make_unique<Arithmetic<std::multiplies<>>>(std::move(operand), std::make_unique<Constant>(-1))
                   : nullptr;
}

template <typename Operation>
Pointer make_arithmetic(const planner::Term& term, ColumnSource source) {
    Pointer left = NumberExpression::make(term.operands[0], source);
    Pointer right = left ? NumberExpression::make(term.operands[1], source) : nullptr;
    return right ? std::make_unique<Arithmetic<Operation>>(std::move(left), std::move(right)) : nullptr;
}

}  // namespace

Pointer NumberExpression::make(const planner::TermPtr& term, ColumnSource source) {
    namespace operators = functions::operators;
    if (const planner::Knowledge known = source.evaluator.execution.bindings.value_of(*term)) {
        return known->is_number() ? std::make_unique<Constant>(known->as_number()) : nullptr;
    }
    if (term->kind == planner::TermKind::Path) return std::make_unique<Stored>(source.reader, term->index);
    if (term->weight <= max_weight) {
        if (term->function == &operators::negate) return make_negation(*term, source);
        if (term->function == &operators::add) return make_arithmetic<std::plus<>>(*term, source);
        if (term->function == &operators::subtract) return make_arithmetic<std::minus<>>(*term, source);
        if (term->function == &operators::multiply) return make_arithmetic<std::multiplies<>>(*term, source);
        if (term->function == &operators::divide) return make_arithmetic<std::divides<>>(*term, source);
    }
    std::optional<ColumnTerm> of_one_column = ColumnTerm::make(term, source);
    if (of_one_column) return std::make_unique<Tabulated>(std::move(*of_one_column), source.reader);
    return term->kind == planner::TermKind::Conditional && term->weight <= max_weight ? make_choice(*term, source)
                                                                                      : nullptr;
}

}  // namespace orrery::executor
