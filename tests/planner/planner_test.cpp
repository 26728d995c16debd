// The cases are in the text files beside this one. None needs a store.

#include "planner/planner.h"

#include <fmt/format.h>

#include "planner/routing/router.h"
#include "support/case_file.h"
#include "support/texts.h"

namespace orrery::testing {
namespace {

/// Such as `targeted ["a"] ["b",{}]`, or `single-partition ["a"] by id` for a point read.
std::string describe_route(const Explanation& explanation) {
    std::string text(to_string(explanation.route));
    for (PartitionKey prefix : explanation.prefixes) {
        std::replace(prefix.begin(), prefix.end(), Json(), Json::object({}));
        if (!prefix.empty()) text += " " + Json::array(prefix).text();
    }
    return explanation.point_read ? text + " by id" : text;
}

Explanation explain(const Case& test) {
    return orrery::explain(test["query"], test.partition_key(), test.parameters());
}

TEST_CASE("each query takes the route written under it") {
    for (const Case& test : read_cases("routes.txt", {.fields = {"params", "route"}, .settings = {"key"}})) {
        INFO(test);
        CHECK(describe_route(explain(test)) == test["route"]);
    }
}

TEST_CASE("an explanation gives the reason, the condition to add, the operators and the warnings") {
    const CaseFormat format{.fields = {"params", "reason", "add", "plan", "warns"}, .settings = {"key"}};
    for (const Case& test : read_cases("explanations.txt", format)) {
        INFO(test);
        const Explanation explanation = explain(test);
        if (test.has("reason")) {
            CHECK(explanation.reason == test["reason"]);
            CHECK(explanation.suggestion == (test.has("add") ? "add " + test["add"] : ""));
        }
        if (test.has("plan")) CHECK(fmt::format("{}", fmt::join(explanation.operators, "\n")) == test["plan"]);
        std::vector<std::string> rules;
        for (const QueryWarning& warning : explanation.warnings) rules.push_back(warning.rule);
        CHECK(fmt::format("{}", fmt::join(rules, " ")) == test["warns"]);
    }
}

TEST_CASE("what the service refuses is refused without any item, with its code and position") {
    for (const Case& test : read_cases("refusals.txt", {.fields = {"params", "at", "says", "hint"}})) {
        INFO(test);
        check_refusal(test, error_of([&] { orrery::explain(test["query"], {"/id"}, test.parameters()); }));
    }
}

TEST_CASE("with too many keys, the route falls back to a shorter prefix") {
    const auto route = [](int tenants, int users) {
        return orrery::explain(fmt::format("SELECT * FROM c WHERE c.tenant IN ({}) AND c.user IN ({})",
                                           series("{}", tenants, ","), series("{}", users, ",")),
                               {"/tenant", "/user"});
    };
    static_assert(planner::max_route_targets == std::size_t{250} * 200);
    CHECK(route(250, 200).prefixes.size() == planner::max_route_targets);

    const Explanation shortened = route(250, 201);
    CHECK(shortened.route == RouteKind::Targeted);
    CHECK(shortened.prefixes.size() == 250);
    CHECK(shortened.reason == "the filter allows more than 50000 keys, so /user is left open");
    CHECK(route(50'001, 1).route == RouteKind::FanOut);
}

TEST_CASE("an AND of many ORs is not multiplied out") {
    const std::string pairs = series("(c.user = {0} OR c.session = {0} OR c.user = 'u')", 300, " AND ");
    const Explanation explanation =
        orrery::explain("SELECT * FROM c WHERE c.tenant = 't' AND " + pairs, {"/tenant", "/user", "/session"});
    const auto holds_the_match = [](const PartitionKey& prefix) {
        return prefix == PartitionKey{"t"} || prefix == PartitionKey{"t", "u"};
    };
    CHECK(std::any_of(explanation.prefixes.begin(), explanation.prefixes.end(), holds_the_match));
}

TEST_CASE("aliases that each use the last one twice do not double the plan") {
    std::string sql = "SELECT VALUE v60 FROM c JOIN (SELECT VALUE c.n) v0";
    for (int n = 0; n < 60; ++n) sql += fmt::format(" JOIN (SELECT VALUE v{0} + v{0}) v{1}", n, n + 1);
    const auto plan = planner::make_plan(sql);
    std::size_t weight = plan->root.projection->weight;
    for (const planner::Step& step : plan->root.steps) weight += step.term->weight;
    CHECK(weight < 10'000);
}

}  // namespace
}  // namespace orrery::testing
