#include "core/functions/families.h"
#include "core/functions/signature.h"

namespace orrery::functions {
namespace {

using json::Value;

Value if_true(Value condition, Value then, Value otherwise) {
    return condition.is_true() ? then : otherwise;
}

Value choose(std::int64_t position, Arguments choices) {
    return position >= 1 && position <= std::ssize(choices) ? choices[static_cast<std::size_t>(position - 1)] : Value();
}

constexpr Function rows[] = {
    scalar<choose>("CHOOSE", "position, value, ...", "The value at `position`, counting from 1."),
    scalar<if_true>("IIF", "condition, then, otherwise", "`then` if the condition is `true`, else `otherwise`.")
        .means(Meaning::Choice),
};

}  // namespace

constinit const Family conditional_family = {"Conditions", rows};

}  // namespace orrery::functions
