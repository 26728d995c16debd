#pragma once

#include "orrery/change_feed.h"
#include "store/format/container_description.h"
#include "store/format/stored_item.h"

namespace orrery::store {

/// A page of the changes to the items in `range`, which takes the place of the scope in `options`.
ChangeFeedPage read_changes(const StoreSnapshot& snapshot, const ContainerDescription& container, Seconds now,
                            const partition::Range& range, const ChangeFeedOptions& options);

}  // namespace orrery::store
