#include "executor/current_item.h"

#include "store/format/system_properties.h"

namespace orrery::executor {

json::Value CurrentItem::whole(json::Arena& arena) {
    if (container_ == nullptr) return loose_item_;
    thread_local json::Builder builder;
    builder.clear();
    return arena.copy(store::begin_whole_item(*container_, stored(), builder).end().value());
}

json::Value CurrentItem::at_underscored_path(const planner::Term& path, json::Arena& arena) {
    const auto property = find_system_property(path.names.front().text);
    if (!property) return stored().body().at_path(path.names);
    store::SystemText room;
    return path.names.size() == 1 ? arena.copy(store::system_property(*property, *container_, stored(), room))
                                  : json::Value();
}

}  // namespace orrery::executor
