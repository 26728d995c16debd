#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "core/json/value.h"

namespace orrery::json {

/// The parts of a value that a reader will look at, as a tree of property names. At first it has none.
class PathSelection {
public:
    /// Adds the value at `path` with all that is in it. The empty path selects everything.
    void add(std::span<const PropertyName> path);

    bool is_whole() const { return is_whole_; }

    /// What is selected of a member; null if nothing is.
    const PathSelection* member(std::string_view name) const {
        if ((name_sizes_ >> name.size() % 64 & 1) == 0) return nullptr;
        const auto found = std::ranges::lower_bound(
            members_, name, {}, [](const PathSelection& member) { return std::string_view(member.name_); });
        return found != members_.end() && found->name_ == name ? &*found : nullptr;
    }

private:
    std::string name_;
    std::vector<PathSelection> members_;  ///< In the order of their names.
    std::uint64_t name_sizes_ = 0;        ///< A bit for the size of each name, which rules out most others at once.
    bool is_whole_ = false;
};

}  // namespace orrery::json
