#pragma once

// Transactions whose operations are not known beforehand, for the layers above the engine.

#include <functional>

#include "engine/state.h"
#include "store/write/item_writer.h"

namespace orrery::engine {

/// Runs `body` as one transaction in the logical partition `key`, under the throttle. `body` returns its request
/// charge, and on some stores may run more than once.
void run_transaction(const ContainerState& state, const PartitionKey& key,
                     const std::function<double(store::ItemWriter&)>& body);

/// One operation in the writer's logical partition. The transaction can go on after an Error with a status below 500.
ItemResult run_operation(store::ItemWriter& writer, const BatchOperation& operation);

}  // namespace orrery::engine
