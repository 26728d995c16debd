#pragma once

#include <optional>

#include "engine/internal.h"
#include "tools/server/scripting/channel.h"
#include "tools/server/scripting/run.h"

namespace orrery::scripting {

/// The script that runs a query.
struct Caller {
    const engine::Transaction& transaction;
    Deadline deadline;
};

/// Like `function_finder`. With a `caller`, the functions are read in its transaction, and share its deadline.
engine::FunctionFinder make_function_finder(const Container& container, const Limits& limits,
                                            std::optional<Caller> caller);

}  // namespace orrery::scripting
