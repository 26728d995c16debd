#pragma once

#include <functional>
#include <memory>
#include <string>

#include "engine/state.h"

namespace orrery::engine {

/// What the layers above the engine may change about a run.
struct QueryContext {
    /// Read in place of a new snapshot, on the calling thread alone. It must stay unchanged while rows are read.
    /// The throttle is left to whoever runs the transaction.
    const StoreSnapshot* transaction = nullptr;
    /// Finds `udf.name` in place of the account's registry; gives an empty function where there is none.
    std::function<UserFunction(const std::string& name)> find_function{};
};

Rows run_query(std::shared_ptr<ContainerState> container, PlanPtr plan, const Parameters& parameters,
               const QueryOptions& options, const QueryContext& context = {});

}  // namespace orrery::engine
