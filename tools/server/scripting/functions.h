#pragma once

#include <optional>

#include "orrery/item_store.h"
#include "tools/server/scripting/channel.h"
#include "tools/server/scripting/run.h"

namespace orrery::scripting {

/// The script that runs a query.
struct Caller {
    const StoreSnapshot& transaction;
    Deadline deadline;
};

/// See `function_finder`.
FunctionFinder make_function_finder(const Container& container, const Limits& limits, std::optional<Caller> caller);

}  // namespace orrery::scripting
