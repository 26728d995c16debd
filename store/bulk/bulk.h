#pragma once

// Bulk loads. Container::import_items and Container::copy_to give their contracts.

#include <vector>

#include "orrery/bulk.h"
#include "store/account/container_store.h"

namespace orrery::store {

LoadResult import_items(const ContainerStore& target, const std::vector<ImportSource>& sources,
                        const ImportOptions& options);

LoadResult copy_items(const ContainerStore& source, const ContainerStore& target, const CopyOptions& options);

}  // namespace orrery::store
