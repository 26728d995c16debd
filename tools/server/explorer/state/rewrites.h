#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "orrery/json.h"

namespace orrery::explorer {

/// An SDK that follows a query plan sends a rewritten query to each partition. This finds the query that the
/// application wrote, among the last few that were planned.
class Rewrites {
public:
    /// `plan` is the service's JSON.
    void add(const std::string& original, const Json& plan);
    /// Returns `sql` itself if it follows no known plan.
    std::string original_of(std::string_view sql) const;

private:
    struct Rewrite {
        bool operator==(const Rewrite&) const = default;

        std::vector<std::string> pieces;  ///< The text around the placeholders that the SDK fills in.
        std::string original;
    };

    std::deque<Rewrite> rewrites_;  ///< The newest comes first.
};

}  // namespace orrery::explorer
