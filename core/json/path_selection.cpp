#include "core/json/path_selection.h"

#include "core/json/text.h"

namespace orrery::json {

void PathSelection::add(std::span<const PropertyName> path) {
    PathSelection* selection = this;
    // No value lies deeper, and the tree is taken apart recursively.
    for (const PropertyName& name : path.first(std::min(path.size(), max_nesting + 2))) {
        std::vector<PathSelection>& members = selection->members_;
        selection->name_sizes_ |= std::uint64_t{1} << name.text.size() % 64;
        auto place = std::ranges::lower_bound(members, name.text, {}, &PathSelection::name_);
        if (place == members.end() || place->name_ != name.text) {
            place = members.emplace(place);
            place->name_ = name.text;
        }
        selection = &*place;
    }
    selection->is_whole_ = true;
}

}  // namespace orrery::json
