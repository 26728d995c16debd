// The account document, which a client reads first.

#include "core/functions/quotas.h"
#include "core/json/checks.h"
#include "orrery/syntax.h"
#include "tools/server/rest/routes/routes.h"

namespace orrery::rest {
namespace {

/// The .NET SDK gives these limits to its own planner, and refuses to query without them.
std::string query_engine_configuration() {
    constexpr std::int32_t unlimited = std::numeric_limits<std::int32_t>::max();
    return Json::object({{"maxSqlQueryInputLength", syntax::max_text_bytes},
                         {"maxJoinsPerSqlQuery", functions::max_joins},
                         {"maxUdfRefPerSqlQuery", functions::max_user_functions},
                         {"maxLogicalAndPerSqlQuery", 2000},
                         {"maxLogicalOrPerSqlQuery", 2000},
                         {"maxInExpressionItemsCount", unlimited},
                         {"queryMaxInMemorySortDocumentCount", 500},
                         {"maxQueryRequestTimeoutFraction", 0.9},
                         {"maxSpatialQueryCells", 12},
                         {"spatialMaxGeometryPointCount", 256},
                         {"enableSpatialIndexing", true},
                         {"allowNewKeywords", true},
                         {"sqlAllowNonFiniteNumbers", false},
                         {"sqlAllowAggregateFunctions", true},
                         {"sqlAllowSubQuery", true},
                         {"sqlAllowScalarSubQuery", true},
                         {"sqlAllowLike", true},
                         {"sqlAllowGroupByClause", true},
                         {"sqlAllowTop", true}})
        .text();
}

}  // namespace

http::Response serve_account(const Call& call) {
    if (!call.is("GET")) return method_not_allowed(call);
    const std::string_view host = call.header("host");
    if (host.empty()) refuse("the account document needs a Host header, from which it names the endpoint");

    const std::string endpoint = call.url_of("/");
    const Json locations = Json::array({Json::object({{"name", "Local"}, {"databaseAccountEndpoint", endpoint}})});
    const Json replication =
        Json::object({{"asyncReplication", false}, {"minReplicaSetSize", 1}, {"maxReplicasetSize", 1}});
    const Json account = Json::object({
        {"id", "orrery"},
        {"_rid", host},
        {"_self", ""},
        {"_dbs", "//dbs/"},
        {"media", "//media/"},
        {"addresses", "//addresses/"},
        {"writableLocations", locations},
        {"readableLocations", locations},
        {"enableMultipleWriteLocations", false},
        {"userConsistencyPolicy",
         Json::object({{"defaultConsistencyLevel", to_string(call.service.options.consistency)}})},
        {"userReplicationPolicy", replication},
        {"systemReplicationPolicy", replication},
        {"readPolicy", Json::object({{"primaryReadCoefficient", 1}, {"secondaryReadCoefficient", 1}})},
        {"queryEngineConfiguration", query_engine_configuration()},
    });
    return {.body = account.text()};
}

}  // namespace orrery::rest
