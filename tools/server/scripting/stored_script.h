#pragma once

#include <string>
#include <string_view>

#include "core/json/builder.h"
#include "engine/state.h"
#include "tools/server/scripting/scripts.h"

namespace orrery::scripting {

/// The script with this id, or else this `_rid`. Throws Error{NotFound} if there is none.
store::Resource find_script(const StoreSnapshot& snapshot, const engine::ContainerState& container, ScriptKind kind,
                            std::string_view name);

/// Begins a job for a sandbox, as an object that is still open.
json::Builder& begin_job(std::string_view role, const Json& script, json::Builder& job);

}  // namespace orrery::scripting
