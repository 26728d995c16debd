#include "planner/logical/term.h"

#include <algorithm>
#include <cassert>

namespace orrery::planner {
namespace {

/// Calls `action` on each of the terms that `block` itself holds.
template <typename MaybeConstBlock, typename Action>
void for_each_term(MaybeConstBlock& block, const Action& action) {
    for (auto& step : block.steps) action(step.term);
    if (block.grouping) {
        for (auto& key : block.grouping->keys) action(key.term);
        for (auto& aggregate : block.grouping->aggregates) action(aggregate.argument);
    }
    action(block.projection);
}

void inherit_dependencies(Term& term, const Term& part) {
    term.reads_item |= part.reads_item;
    term.is_volatile |= part.is_volatile;
    term.has_subquery |= part.has_subquery;
    term.weight += part.weight;
    term.variables.insert(term.variables.end(), part.variables.begin(), part.variables.end());
}

BlockPtr rewritten(const Block& original, const Rewriter& rewriter) {
    auto block = std::make_shared<Block>(original);
    rewrite(*block, rewriter);
    return block;
}

}  // namespace

bool Block::gives_at_most_one_row() const {
    if (grouping && grouping->keys.empty()) return true;
    return std::none_of(steps.begin(), steps.end(), [](const Step& step) { return step.kind == Step::Kind::Iterate; });
}

TermPtr make_term(Term term) {
    using enum TermKind;
    assert(std::ranges::count(term.operands, nullptr) == 0);
    assert((term.kind == Subquery) == (term.block != nullptr) && (term.kind == Apply) == (term.function != nullptr));
    assert(term.kind != Object || term.names.size() == term.operands.size());
    assert((term.kind != Path && term.kind != Member) || !term.names.empty());
    term.reads_item = term.kind == Item || term.kind == ItemNumber || term.kind == ItemKey || term.kind == Path;
    term.is_volatile =
        term.kind == UserCall || (term.kind == Apply && term.function->purity != functions::Purity::Pure);
    term.has_subquery = term.kind == Subquery;
    term.weight = 1;
    term.variables.assign(term.kind == Variable ? 1 : 0, term.index);

    for (const TermPtr& operand : term.operands) inherit_dependencies(term, *operand);
    if (term.block) {
        for_each_term(*term.block, [&](const TermPtr& part) { inherit_dependencies(term, *part); });
        std::erase_if(term.variables, [&](Slot slot) { return slot >= term.block->first_slot; });
    }
    std::sort(term.variables.begin(), term.variables.end());
    term.variables.erase(std::unique(term.variables.begin(), term.variables.end()), term.variables.end());
    return std::make_shared<const Term>(std::move(term));
}

bool same_term(const Term& left, const Term& right) {
    if (&left == &right) return true;
    return left.kind == right.kind && left.weight == right.weight && left.index == right.index &&
           left.function == right.function && left.comparison == right.comparison && left.block == right.block &&
           left.names == right.names && json::Encoding::of(left.constant) == json::Encoding::of(right.constant) &&
           std::equal(left.operands.begin(), left.operands.end(), right.operands.begin(), right.operands.end(),
                      [](const TermPtr& a, const TermPtr& b) { return same_term(*a, *b); });
}

TermPtr rewrite(const TermPtr& term, const Rewriter& rewriter) {
    if (TermPtr replacement = rewriter(term)) return replacement;
    if (term->operands.empty() && !term->block) return term;
    Term copy = *term;
    for (TermPtr& operand : copy.operands) operand = rewrite(operand, rewriter);
    if (copy.block) copy.block = rewritten(*copy.block, rewriter);
    return make_term(std::move(copy));
}

void rewrite(Block& block, const Rewriter& rewriter) {
    if (block.inner) block.inner = rewritten(*block.inner, rewriter);
    for_each_term(block, [&](TermPtr& term) { term = rewrite(term, rewriter); });
}

void visit(const Term& term, const std::function<void(const Term&)>& visitor) {
    visitor(term);
    for (const TermPtr& operand : term.operands) visit(*operand, visitor);
    if (term.block) for_each_term(*term.block, [&](const TermPtr& part) { visit(*part, visitor); });
}

}  // namespace orrery::planner
