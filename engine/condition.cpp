#include "engine/condition.h"

#include <algorithm>

#include "executor/query_cursor.h"
#include "executor/scan/value_items.h"
#include "planner/planner.h"

namespace orrery::engine {
namespace {

constexpr std::string_view select_clause = "SELECT VALUE true ";

std::shared_ptr<const planner::Plan> plan_condition(std::string_view condition) {
    try {
        return planner::make_plan(std::string(select_clause).append(condition));
    } catch (const Error& error) {
        if (!error.details().position) throw;
        const auto in_condition = [](std::size_t offset) {
            return std::max(offset, select_clause.size()) - select_clause.size();
        };
        const SourceSpan span = error.details().position->span;
        throw Error::in_query(condition, {in_condition(span.start), in_condition(span.end)}, error.details().code,
                              error.message(), error.details().hint);
    }
}

}  // namespace

std::function<bool(json::Value item)> compile_condition(std::string_view from_where_sql, const Json& definition) {
    const auto plan = planner::specialize(plan_condition(from_where_sql), json::view(definition), {});
    if (plan->root.input != planner::Block::Input::Items || plan->root.grouping || plan->syntax->order_by ||
        plan->offset || !plan->parameters.empty() || !plan->user_functions.empty()) {
        throw Error(Status::BadRequest,
                    "a condition is FROM and WHERE alone, without parameters or user-defined functions",
                    {.hint = "write it as FROM c WHERE c.stock > 0"});
    }
    return [plan](json::Value item) {
        // A write is waiting for this query, so it gets the service's time limit for a single operation.
        const QueryOptions options{.time_limit = std::chrono::seconds(5)};
        const executor::Interrupts interrupts(options);
        const planner::Bindings bindings(*plan, {}, support::MemoryBudget(options.memory_budget, 1).without_spilling(),
                                         [&] { interrupts.check(); });
        const auto now = [] { return std::chrono::system_clock::now(); };
        executor::Execution execution(bindings, {}, {now, now()}, options, interrupts, true);
        executor::SingleItem items(item);
        return executor::QueryCursor(execution, items).next().is_defined();
    };
}

}  // namespace orrery::engine
