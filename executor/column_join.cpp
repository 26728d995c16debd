#include "executor/column_join.h"

#include <algorithm>

#include "executor/filter_compiler.h"
#include "planner/rewrite/simplify.h"

namespace orrery::executor {

using planner::Step;
using planner::Term;
using planner::TermKind;
using planner::TermPtr;
using store::tiles::Code;
using store::tiles::Column;
using store::tiles::max_tile_rows;
using store::tiles::RowSet;

std::unique_ptr<ColumnJoin> ColumnJoin::make(const planner::Block& block, ColumnSource source) {
    const auto steps = std::span(block.steps).subspan(count_leading_filters(block.steps));
    if (steps.empty() || steps[0].kind != Step::Kind::Iterate || steps[0].term->kind != TermKind::Path) return nullptr;
    if (count_leading_filters(steps.subspan(1)) != steps.size() - 1) return nullptr;

    const ElementVariable element{steps[0].slot, *steps[0].term};
    auto join = std::make_unique<ColumnJoin>(source);
    bool reads_more = false;
    planner::Block flat{.steps = {steps.begin() + 1, steps.end()},
                        .grouping = block.grouping,
                        .projection = planner::make_constant({})};
    planner::rewrite(flat, [&](const TermPtr& part) -> TermPtr {
        reads_more |= part->has_subquery || part->kind == TermKind::Item || part->kind == TermKind::ItemNumber;
        return part->kind == TermKind::Path || element.is_root_of(*part) ? join->stand_in_for(*part, element) : nullptr;
    });
    if (reads_more) return nullptr;

    join->array_ = element.array.index;
    join->elements_ = source.reader.add_column(element.column_path({}));
    join->filters_ = std::move(flat.steps);
    join->filter_ = compile_filter(join->filters_, source);
    join->grouping_ = std::move(*flat.grouping);
    return join;
}

TermPtr ColumnJoin::stand_in_for(const Term& path, const ElementVariable& element) {
    const bool is_of_element = path.kind != TermKind::Path;
    for (const Joined& known : joined_) {
        if (known.is_of_element == is_of_element && known.names == path.names) return known.stand_in;
    }
    const ColumnNumber stored = is_of_element ? source_.reader.add_column(element.column_path(path.names)) : path.index;
    // No item has this name, which is not UTF-8.
    const std::vector names = {json::PropertyName('\xFF' + std::to_string(joined_.size()))};
    const ColumnNumber made = source_.reader.add_column(store::tiles::ColumnPath(names));
    return joined_
        .emplace_back(Joined{is_of_element, path.names, stored,
                             planner::make_term({.kind = TermKind::Path, .index = made, .names = names})})
        .stand_in;
}

bool ColumnJoin::fits_tile() {
    store::tiles::TileReader& reader = source_.reader;
    const auto is_whole = [](const Column& column) { return !column.may_hold(column.opaque_code()); };
    const Column& elements = reader.column(elements_);
    return is_whole(reader.column(array_)) && is_whole(elements) &&
           std::all_of(joined_.begin(), joined_.end(), [&](const Joined& joined) {
               const Column& column = reader.column(joined.stored);
               // An element that lacks a property has no entry, so entries match elements only if none does, or all.
               if (joined.is_of_element && column.entry_count() != elements.entry_count())
                   return column.entry_count() == 0;
               return !column.may_hold({column.first_array_code(), column.code_count()});
           });
}

void ColumnJoin::for_each_part(const RowSet& rows, const std::function<void(const RowSet&)>& visit) {
    const Column& elements = source_.reader.column(elements_);
    for (std::size_t first = 0; first < elements.entry_count(); first += max_tile_rows) {
        owners_.resize(std::min(max_tile_rows, elements.entry_count() - first));
        const store::tiles::RowNumber last_owner = elements.row_of(first + owners_.size() - 1);
        if (rows.first_from(elements.row_of(first)) > last_owner) continue;

        RowSet candidates;
        for (std::size_t word = 0, i = 0; i < owners_.size(); ++word) {
            std::uint64_t bits = 0;
            for (std::size_t bit = 0; bit < RowSet::word_size && i < owners_.size(); ++bit, ++i) {
                owners_[i] = elements.row_of(first + i);
                bits |= std::uint64_t{rows.contains(owners_[i])} << bit;
            }
            candidates.words[word] = bits;
        }
        for (Joined& joined : joined_) set_column(joined, first);
        visit(settle(filter_->match(candidates), filters_, source_));
    }
}

void ColumnJoin::set_column(Joined& joined, std::size_t first_element) {
    Column column = source_.reader.column(joined.stored);
    if (joined.is_of_element) {
        column = column.entry_count() == 0 ? Column::all_undefined() : column.from_entry(first_element);
    } else {
        joined.codes.resize(max_tile_rows + store::tiles::tile_padding);
        column.for_each_code(owners_, [codes = joined.codes.data()](std::size_t i, Code code) {
            codes[i] = static_cast<std::uint16_t>(code);
        });
        column = column.with_codes(joined.codes.data());
    }
    source_.reader.set_column(joined.stand_in->index, column);
}

}  // namespace orrery::executor
