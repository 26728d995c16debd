#include "executor/subquery.h"

#include "core/json/builder.h"
#include "executor/distinct_set.h"
#include "executor/group_table.h"
#include "executor/row_loop.h"

namespace orrery::executor {
namespace {

using json::Value;
using syntax::SubqueryKind;

/// Passes each row of `block` to `consume`, until that returns false. A row is valid only during the call.
template <typename Consume>
void for_each_row(const planner::Block& block, Evaluator& evaluator, const Consume& consume) {
    DistinctSet seen(evaluator.execution.memory);
    const auto emit = [&] {
        const Value row = evaluator.evaluate(*block.projection);
        return !row.is_defined() || (block.distinct && !seen.is_new(row)) || consume(row);
    };
    RowLoop loop(block.steps, evaluator);
    loop.restart();
    if (!block.grouping) {
        while (loop.next() && emit()) {
        }
        return;
    }
    GroupTable groups(*block.grouping, evaluator.execution.memory);
    while (loop.next()) groups.add_row(evaluator);
    for (std::size_t group = 0; group < groups.size(); ++group) {
        groups.bind(group, evaluator);
        if (!emit()) return;
    }
}

}  // namespace

Value evaluate_subquery(const planner::Term& subquery, Evaluator& evaluator) {
    const SubqueryKind kind = subquery.subquery;
    const json::Arena::Mark start = evaluator.arena.mark();
    if (kind == SubqueryKind::Exists) {
        bool exists = false;
        for_each_row(*subquery.block, evaluator, [&](Value /*row*/) { return !(exists = true); });
        evaluator.arena.rewind(start);
        return Value::boolean(exists);
    }

    json::Builder result;
    support::MemoryClaim claim(evaluator.execution.memory, "a subquery");
    if (kind == SubqueryKind::Array) result.begin_array();
    for_each_row(*subquery.block, evaluator, [&](Value row) {
        kind == SubqueryKind::Array ? claim.grow(encoded_size(row) + sizeof(std::uint32_t)) : result.clear();
        result.add(row);
        return kind == SubqueryKind::Array || kind == SubqueryKind::Last;
    });
    if (kind == SubqueryKind::Array) result.end();
    evaluator.arena.rewind(start);
    return evaluator.arena.copy(result.value());
}

}  // namespace orrery::executor
