#include "tools/server/scripting/query_rules.h"

#include <set>

#include <boost/algorithm/string/predicate.hpp>

#include "core/functions/quotas.h"
#include "core/json/checks.h"

namespace orrery::scripting {
namespace {

void check_function_quota(const Query& query) {
    std::set<std::string_view> names;
    syntax::walk(query.tree(), [&](const syntax::Expression& expression) {
        const auto* called = expression.as<syntax::Call>();
        if (called != nullptr && called->user_defined) names.insert(called->function.text);
    });
    if (names.size() <= functions::max_user_functions) return;
    throw Error(
        Status::BadRequest,
        fmt::format("a query may call {} user-defined functions, not {}", functions::max_user_functions, names.size()),
        {.hint = quota_hint});
}

/// The library reads ASC as no direction, and the tree does not keep it, so only the text shows it.
void refuse_ascending_distance(const Query& query) {
    const std::optional<syntax::OrderBy>& order = query.tree().order_by;
    if (!order) return;
    const auto* called = order->keys.back().expression->as<syntax::Call>();
    if (called == nullptr || !boost::iequals(called->function.text, "VectorDistance")) return;
    if (!boost::iends_with(std::string_view(query.text()).substr(0, order->span.end), "asc")) return;
    refuse("Specifying a sorting order (ASC or DESC) with VectorDistance function is not supported.");
}

}  // namespace

Query plan_as_the_service(const Container& container, std::string_view sql, const Limits& limits) {
    Query query = engine::plan_query(container, sql);
    if (limits.has_quotas) check_function_quota(query);
    refuse_ascending_distance(query);
    return query;
}

}  // namespace orrery::scripting
