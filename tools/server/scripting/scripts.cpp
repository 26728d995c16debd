#include "tools/server/scripting/scripts.h"

#include <algorithm>
#include <initializer_list>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include "core/json/checks.h"
#include "core/partition/resource_id.h"
#include "core/partition/system_properties.h"
#include "tools/server/scripting/sandbox.h"
#include "tools/server/scripting/stored_script.h"

namespace orrery::scripting {
namespace {

using json::Type;
using json::Value;
using store::Resource;
using store::ResourceWriter;

store::ResourceKind resource_kind(ScriptKind kind) {
    using enum store::ResourceKind;
    return kind == ScriptKind::StoredProcedure ? StoredProcedure
           : kind == ScriptKind::Trigger       ? Trigger
                                               : UserDefinedFunction;
}

Value one_of(Value definition, std::string_view member, std::initializer_list<std::string_view> choices) {
    const Value value = expect(definition.member(member), Type::String, member);
    if (std::ranges::none_of(choices, [&](auto choice) { return boost::iequals(choice, value.as_string()); })) {
        refuse("{} must be one of {}, not {}", member, fmt::join(choices, ", "), json::to_brief_text(value));
    }
    return value;
}

/// What to store of `definition`, once it has been found sound.
Json checked(ScriptKind kind, const Json& definition) {
    const Value given = expect(json::view(definition), Type::Object, "a script's definition");
    json::Builder kept;
    kept.begin_object().add("id", expect(given.member("id"), Type::String, "the id of a script"));
    kept.add("body", expect(given.member("body"), Type::String, "the body of a script"));
    if (kind == ScriptKind::Trigger) {
        kept.add("triggerType", one_of(given, "triggerType", {"Pre", "Post"}));
        kept.add("triggerOperation", one_of(given, "triggerOperation",
                                            {"All", "Create", "Upsert", "Replace", "Update", "Patch", "Delete"}));
    }
    Json script = kept.end().json();

    const Limits limits;
    Sandbox sandbox(limits);
    json::Builder job;
    sandbox.run(json::to_text(begin_job("check", script, job).end().value()), Deadline::clock::now() + limits.time);
    return script;
}

}  // namespace

Resource find_script(const StoreSnapshot& snapshot, const engine::ContainerState& container, ScriptKind kind,
                     std::string_view name) {
    try {
        return store::read_resource(snapshot, container.resource, resource_kind(kind), name);
    } catch (const Error& error) {
        const auto rid = from_rid_text(name);
        if (error.status() != Status::NotFound || !rid) throw;
        for (Resource& script : store::list_resources(snapshot, container.resource, resource_kind(kind))) {
            if (script.rid == *rid) return std::move(script);
        }
        throw;
    }
}

json::Builder& begin_job(std::string_view role, const Json& script, json::Builder& job) {
    job.begin_object().add("role", Value::string(role));
    return job.add("id", json::view(script).member("id")).add("source", json::view(script).member("body"));
}

Json create_script(const Container& container, ScriptKind kind, const Json& definition) {
    const auto& state = *engine::Access::state(container);
    const Json script = checked(kind, definition);
    Json created;
    state.account->catalog.change([&](StoreTransaction&, const ResourceWriter& writer) {
        created = writer.create(state.resource, resource_kind(kind), script).body;
    });
    return created;
}

std::vector<Json> list_scripts(const Container& container, ScriptKind kind) {
    const auto& state = *engine::Access::state(container);
    std::vector<Json> scripts;
    for (Resource& script : list_resources(*state.account->store->snapshot(), state.resource, resource_kind(kind))) {
        scripts.push_back(std::move(script.body));
    }
    return scripts;
}

Json read_script(const Container& container, ScriptKind kind, std::string_view name) {
    const auto& state = *engine::Access::state(container);
    return find_script(*state.account->store->snapshot(), state, kind, name).body;
}

Json replace_script(const Container& container, ScriptKind kind, std::string_view name, const Json& definition,
                    std::string_view if_match) {
    const auto& state = *engine::Access::state(container);
    const Json script = checked(kind, definition);
    Resource stored;
    state.account->catalog.change([&](StoreTransaction& transaction, const ResourceWriter& writer) {
        stored = find_script(transaction, state, kind, name);
        writer.replace(stored, script, if_match);
    });
    return stored.body;
}

void delete_script(const Container& container, ScriptKind kind, std::string_view name, std::string_view if_match) {
    const auto& state = *engine::Access::state(container);
    state.account->catalog.change([&](StoreTransaction& transaction, const ResourceWriter& writer) {
        const Resource stored = find_script(transaction, state, kind, name);
        check_etag(if_match, stored.body["_etag"].as_string());
        writer.erase(stored);
    });
}

}  // namespace orrery::scripting
