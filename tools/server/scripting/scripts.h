#pragma once

// A container's stored procedures, triggers and user-defined functions, as the service's JSON: `id`, `body`, the system
// properties and, for a trigger, `triggerType` and `triggerOperation`. A `name` is a script's id, or else its `_rid`.

#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/internal.h"
#include "orrery/container.h"

namespace orrery::scripting {

enum class ScriptKind : std::uint8_t { StoredProcedure, Trigger, UserDefinedFunction };

ResourceKind resource_kind(ScriptKind kind);

/// Throws Error{BadRequest} for a bad definition or a syntax error, and Error{Conflict} if the id is taken.
Json create_script(const Container& container, ScriptKind kind, const Json& definition);
/// Lists the scripts of one kind in order of id, from the first that follows the id `after`.
std::vector<Json> list_scripts(const Container& container, ScriptKind kind, std::string_view after = {},
                               std::size_t limit = SIZE_MAX);

/// Each throws Error{NotFound} if there is no such script.
Json read_script(const Container& container, ScriptKind kind, std::string_view name);
Json replace_script(const Container& container, ScriptKind kind, std::string_view name, const Json& definition,
                    std::string_view if_match = {});
void delete_script(const Container& container, ScriptKind kind, std::string_view name, std::string_view if_match = {});

}  // namespace orrery::scripting
