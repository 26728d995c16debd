#pragma once

// The dialect's three-valued logic, shared by the planner's evaluator and the executor's.

#include <algorithm>
#include <cmath>
#include <span>

#include "core/json/compare.h"

namespace orrery::planner {

inline json::Value negation(json::Value operand) {
    return operand.is_boolean() ? json::Value::boolean(operand.is_false()) : json::Value();
}

/// The running result of an AND or an OR.
class Connective {
public:
    /// `decisive` is the operand that settles the result: false for AND, true for OR.
    explicit Connective(bool decisive) : decisive_(decisive), result_(json::Value::boolean(!decisive)) {}

    /// True once the result is settled, whatever the other operands are.
    bool add(json::Value operand) {
        if (!operand.is_boolean()) result_ = {};
        if (!operand.is_boolean() || operand.is_true() != decisive_) return false;
        result_ = operand;
        return true;
    }
    json::Value result() const { return result_; }

private:
    bool decisive_;
    json::Value result_;
};

inline bool sorts_before(json::Value left, json::Value right) {
    return std::is_lt(json::compare(left, right));
}

/// `needle IN list`. `sorted` is either empty or the elements of `list` in order.
inline json::Value membership(json::Value needle, json::Value list, std::span<const json::Value> sorted = {}) {
    if (!needle.is_defined() || !list.is_array()) return {};
    // NaN has a place in the sort order, but equals nothing.
    if (needle.is_number() && std::isnan(needle.as_number())) return json::Value::boolean(false);
    if (!sorted.empty())
        return json::Value::boolean(std::binary_search(sorted.begin(), sorted.end(), needle, sorts_before));
    for (const json::Value element : list.elements()) {
        if (json::equal(needle, element)) return json::Value::boolean(true);
    }
    return json::Value::boolean(false);
}

}  // namespace orrery::planner
