// Stored procedures, triggers and user-defined functions.

#include "tools/server/scripting/scripts.h"

#include "core/json/text.h"
#include "core/support/bytes.h"
#include "tools/server/rest/protocol/text.h"
#include "tools/server/rest/request/quotas.h"
#include "tools/server/rest/request/scope.h"
#include "tools/server/rest/routes/resource_feed.h"
#include "tools/server/rest/routes/routes.h"
#include "tools/server/scripting/run.h"

namespace orrery::rest {
namespace {

using scripting::ScriptKind;

/// Even when it is percent-encoded, a log of this size fits the 16 KB of headers that Node.js accepts.
constexpr std::size_t max_log_size = 4096;

std::string_view start_of(std::string_view log) {
    std::size_t size = std::min(log.size(), max_log_size);
    while (size > 0 && size < log.size() && !bytes::starts_character(log[size])) --size;
    return log.substr(0, size);
}

http::Response execute(const Call& call, const Target& target) {
    const PartitionKey key = or_no_key(target, read_key(call, target));
    call.grant.require_items(target, Use::Write, key);
    require_full_key(target, key);
    const std::string_view name = call.address.last_name();
    const std::optional<QueryLog>& log = call.service.query_log;
    scripting::Footprint footprint;
    scripting::ProcedureResult result = scripting::execute_procedure(target.container(), name, key, call.text(),
                                                                     call.script_limits(), log ? &footprint : nullptr);
    if (log) log->add_procedure(name, target, key, footprint);

    http::Response response{.body = std::move(result.body)};
    if (call.flag("x-ms-documentdb-script-enable-logging")) {
        response.headers.add("x-ms-documentdb-script-log-results", percent_encode(start_of(result.log)));
    }
    set_charge(response, result.request_charge);
    add_session(response, target, key);
    return response;
}

ResourceFeed feed_of(const Call& call, const Target& target, std::string_view list_name, ScriptKind kind) {
    const Container& container = target.container();
    const auto create = [&call, &container, kind](const Json& body) {
        const json::Value id = json::view(body).member("id");
        const auto room = reserve_room(call, engine::Resource(container), scripting::resource_kind(kind),
                                       id.is_string() ? id.as_string() : "");
        return scripting::create_script(container, kind, body);
    };
    return {.list_name = list_name,
            .parent_rid = target.cached->rid_text,
            .list = std::bind_front(scripting::list_scripts, container, kind),
            .create = create,
            .read = std::bind_front(scripting::read_script, container, kind),
            .replace = std::bind_front(scripting::replace_script, container, kind),
            .erase = std::bind_front(scripting::delete_script, container, kind)};
}

}  // namespace

http::Response serve_scripts(const Call& call, const Target& target) {
    const std::string_view type = call.address.last_type();
    if (type == "sprocs" && call.is("POST") && !call.address.last_name().empty()) return execute(call, target);

    call.grant.require_script(call.address, call.is("GET") || call.is_query() ? Use::Read : Use::Write);
    if (type == "sprocs")
        return serve_resources(call, feed_of(call, target, "StoredProcedures", ScriptKind::StoredProcedure));
    if (type == "triggers") return serve_resources(call, feed_of(call, target, "Triggers", ScriptKind::Trigger));
    return serve_resources(call, feed_of(call, target, "UserDefinedFunctions", ScriptKind::UserDefinedFunction));
}

}  // namespace orrery::rest
