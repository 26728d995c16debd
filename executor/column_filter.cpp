#include "executor/column_filter.h"

#include <algorithm>
#include <cmath>

namespace orrery::executor {

store::tiles::RowSet settle(const Match& match, std::span<const planner::Step> filters, ColumnSource source) {
    const auto passes = [&](const planner::Step& step) { return source.evaluator.evaluate(*step.term).is_true(); };
    store::tiles::RowSet passing = match.certain;
    (match.possible - match.certain).for_each([&](std::size_t row) {
        source.stand_on(row);
        passing.insert(row, std::all_of(filters.begin(), filters.end(), passes));
    });
    return passing;
}

namespace filters {
namespace {

using store::tiles::CodeRange;
using store::tiles::RowSet;
using Cost = ColumnFilter::Cost;

template <typename Matcher>
Filter make_filter(Cost cost, Matcher matcher) {
    struct Adapter final : ColumnFilter {
        Adapter(Cost of_matcher, Matcher adapted) : ColumnFilter(of_matcher), matcher(std::move(adapted)) {}
        Match match(const RowSet& candidates) override { return matcher(candidates); }
        Matcher matcher;
    };
    return std::make_unique<Adapter>(cost, std::move(matcher));
}

/// Puts the cheap parts first, so that the others have fewer rows to speak for. Returns the cost of the dearest.
Cost sort_by_cost(std::vector<Filter>& parts) {
    std::stable_sort(parts.begin(), parts.end(),
                     [](const Filter& left, const Filter& right) { return left->cost < right->cost; });
    return parts.empty() ? Cost::FewCuts : parts.back()->cost;
}

void append_range(CodeRange range, std::vector<CodeRange>& ranges) {
    if (!ranges.empty() && ranges.back().end == range.begin) {
        ranges.back().end = range.end;
    } else {
        ranges.push_back(range);
    }
}

class ColumnTest final : public ColumnFilter {
public:
    ColumnTest(ColumnTerm term, bool wanted, store::tiles::TileReader& reader)
        : ColumnFilter(term.has_few_cuts() ? Cost::FewCuts : Cost::EveryEntry),
          term_(std::move(term)),
          wanted_(wanted),
          reader_(reader) {}

    Match match(const RowSet& candidates) override {
        passing_.clear();
        undecided_.clear();
        term_.for_each_piece(candidates.size(), [this](CodeRange piece, ColumnTerm::Outcome outcome) {
            if (!outcome) return append_range(piece, undecided_);
            if (wanted_ ? outcome->is_true() : outcome->is_false()) append_range(piece, passing_);
        });
        Match found{reader_.rows_with(term_.column_number(), passing_, candidates),
                    reader_.rows_with(term_.column_number(), undecided_, candidates)};
        found.possible |= found.certain;
        return found;
    }

private:
    ColumnTerm term_;
    bool wanted_;
    store::tiles::TileReader& reader_;
    std::vector<CodeRange> passing_;
    std::vector<CodeRange> undecided_;
};

class NumberTest final : public ColumnFilter {
public:
    NumberTest(functions::Comparison comparison, std::unique_ptr<NumberExpression> left,
               std::unique_ptr<NumberExpression> right, bool wanted)
        : ColumnFilter(Cost::Arithmetic), left_(std::move(left)), right_(std::move(right)) {
        for (const int order : {-1, 0, 1})
            passing_orders_ |= unsigned{functions::holds(comparison, order, 0) == wanted} << (order + 1);
    }

    Match match(const RowSet& candidates) override {
        candidates.list(rows_);
        numbers_.resize(2 * rows_.size());
        double* const left = numbers_.data();
        double* const right = left + rows_.size();
        left_->evaluate(rows_, left);
        right_->evaluate(rows_, right);

        Match found;
        std::size_t i = 0;
        for (std::size_t word = 0; word < RowSet::word_count; ++word) {
            std::uint64_t passing = 0;
            std::uint64_t undecided = 0;
            for (std::uint64_t rest = candidates.words[word]; rest != 0; rest &= rest - 1, ++i) {
                const std::uint64_t bit = rest & -rest;
                passing |= bit * (passing_orders_ >> ((left[i] >= right[i]) + (left[i] > right[i])) & 1);
                undecided |= bit * std::isunordered(left[i], right[i]);
            }
            found.certain.words[word] = passing & ~undecided;
            found.possible.words[word] = passing | undecided;
        }
        return found;
    }

private:
    std::unique_ptr<NumberExpression> left_;
    std::unique_ptr<NumberExpression> right_;
    unsigned passing_orders_ = 0;  ///< A bit for each of less, equal and greater.
    std::vector<store::tiles::RowNumber> rows_;
    std::vector<double> numbers_;
};

}  // namespace

Filter all_of(std::vector<Filter> parts) {
    if (parts.size() == 1) return std::move(parts.front());
    const Cost cost = sort_by_cost(parts);
    return make_filter(cost, [parts = std::move(parts)](const RowSet& candidates) {
        Match found{candidates, candidates};
        for (auto part = parts.begin(); part != parts.end() && !found.possible.empty(); ++part) {
            const Match of_part = (*part)->match(found.possible);
            found.certain &= of_part.certain;
            found.possible = of_part.possible;
        }
        return found;
    });
}

Filter any_of(std::vector<Filter> parts) {
    const Cost cost = sort_by_cost(parts);
    return make_filter(cost, [parts = std::move(parts)](RowSet rest) {
        Match found;
        for (auto part = parts.begin(); part != parts.end() && !rest.empty(); ++part) {
            const Match of_part = (*part)->match(rest);
            found.certain |= of_part.certain;
            found.possible |= of_part.possible;
            rest -= of_part.certain;
        }
        return found;
    });
}

Filter constant(bool holds) {
    return holds ? all_of({}) : any_of({});
}

Filter undecided() {
    return only_if(constant(true));
}

Filter column_test(ColumnTerm term, bool wanted, ColumnSource source) {
    return std::make_unique<ColumnTest>(std::move(term), wanted, source.reader);
}

Filter number_test(functions::Comparison comparison, std::unique_ptr<NumberExpression> left,
                   std::unique_ptr<NumberExpression> right, bool wanted) {
    return std::make_unique<NumberTest>(comparison, std::move(left), std::move(right), wanted);
}

Filter some_element(const planner::Term& path, Filter element_test, ColumnSource source) {
    const Cost cost = element_test->cost;
    return make_filter(cost, [array = path.index, test = std::move(element_test), source](const RowSet& candidates) {
        const store::tiles::Column& column = source.reader.column(array);
        const CodeRange opaque[] = {{column.opaque_code(), column.code_count()}};
        Match found = test->match(candidates);
        found.possible |= source.reader.rows_with(array, opaque, candidates);
        return found;
    });
}

Filter array_without(const planner::Term& path, Filter test, ColumnSource source) {
    const Cost cost = test->cost;
    return make_filter(cost, [array = path.index, test = std::move(test), source](const RowSet& candidates) {
        const store::tiles::Column& column = source.reader.column(array);
        const CodeRange arrays[] = {{column.first_array_code(), column.object_code()}};
        const Match with = test->match(candidates);
        return Match{source.reader.rows_with(array, arrays, candidates - with.possible), candidates - with.certain};
    });
}

Filter only_if(Filter necessary) {
    const Cost cost = necessary->cost;
    return make_filter(cost, [necessary = std::move(necessary)](const RowSet& candidates) {
        return Match{{}, necessary->match(candidates).possible};
    });
}

Filter narrowed(Filter filter, Filter hint) {
    const Cost cost = std::max(filter->cost, hint->cost);
    return make_filter(cost, [filter = std::move(filter), hint = std::move(hint)](const RowSet& candidates) {
        Match found = filter->match(candidates);
        found.possible = hint->match(found.possible).possible;
        found.certain &= found.possible;
        return found;
    });
}

}  // namespace filters
}  // namespace orrery::executor
