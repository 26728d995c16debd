#include "tools/server/scripting/scripts.h"

#include <algorithm>
#include <initializer_list>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include "core/json/checks.h"
#include "engine/internal.h"
#include "tools/server/scripting/sandbox.h"

namespace orrery::scripting {
namespace {

using engine::Resource;
using json::Type;
using json::Value;

Value one_of(Value definition, std::string_view member, std::initializer_list<std::string_view> choices) {
    const Value value = expect(definition.member(member), Type::String, member);
    if (std::ranges::none_of(choices, [&](auto choice) { return boost::iequals(choice, value.as_string()); })) {
        refuse("{} must be one of {}, not {}", member, fmt::join(choices, ", "), json::to_brief_text(value));
    }
    return value;
}

/// Checks `definition` and the syntax of its script, and returns the members to store.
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

ResourceKind resource_kind(ScriptKind kind) {
    using enum ResourceKind;
    return kind == ScriptKind::StoredProcedure ? StoredProcedure
           : kind == ScriptKind::Trigger       ? Trigger
                                               : UserDefinedFunction;
}

Json create_script(const Container& container, ScriptKind kind, const Json& definition) {
    return Resource(container).create_child(resource_kind(kind), checked(kind, definition)).body();
}

std::vector<Json> list_scripts(const Container& container, ScriptKind kind, std::string_view after, std::size_t limit) {
    std::vector<Json> scripts;
    for (const Resource& script : Resource(container).children(resource_kind(kind), after, limit)) {
        scripts.push_back(script.body());
    }
    return scripts;
}

Json read_script(const Container& container, ScriptKind kind, std::string_view name) {
    return Resource(container).child(resource_kind(kind), name).body();
}

Json replace_script(const Container& container, ScriptKind kind, std::string_view name, const Json& definition,
                    std::string_view if_match) {
    return Resource(container).replace_child(resource_kind(kind), name, checked(kind, definition), if_match).body();
}

void delete_script(const Container& container, ScriptKind kind, std::string_view name, std::string_view if_match) {
    Resource(container).delete_child(resource_kind(kind), name, if_match);
}

}  // namespace orrery::scripting
