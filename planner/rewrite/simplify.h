#pragma once

#include "planner/logical/term.h"

namespace orrery::planner {

/// Like `make_term`, but gives the simplest term that has the same value on every row. The operands must be simple.
TermPtr simplify(Term term);

TermPtr make_constant(Json value, const syntax::Expression* source = nullptr);
TermPtr make_variable(Slot slot, const syntax::Expression* source = nullptr);

/// `IS_DEFINED(operand)`.
TermPtr make_is_defined(TermPtr operand);

/// Whether `term` has a value on every row.
bool is_always_defined(const Term& term);

/// Whether `term` may be written out wherever its value is needed, in place of being computed once.
bool is_cheap_to_repeat(const Term& term);

/// Whether `term` calls a function that has this meaning.
inline bool means(const Term& term, functions::Meaning meaning) {
    return term.kind == TermKind::Apply && term.function->meaning == meaning;
}

}  // namespace orrery::planner
