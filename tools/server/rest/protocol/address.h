#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace orrery::rest {

/// A path such as `dbs/shop/colls/events/docs`: steps of a type and a name, where the last may lack its name. A name is
/// an id or a `_rid`. Doubled and outer slashes mean nothing.
class Address {
public:
    Address() = default;  ///< The account.
    /// Parses the target of a request, which is percent-encoded. Throws Error{BadRequest} unless it is UTF-8.
    static Address of_target(std::string_view target);
    /// Parses a link in a body, which is not percent-encoded.
    static Address of_link(std::string_view link);

    std::size_t steps() const { return (segments_.size() + 1) / 2; }
    /// Each returns an empty string for a step past the end.
    std::string_view type(std::size_t step) const { return segment(2 * step); }
    std::string_view name(std::size_t step) const { return segment(2 * step + 1); }
    std::string_view last_type() const { return steps() == 0 ? "" : type(steps() - 1); }
    /// Returns an empty name for a feed, which is the address of all resources of one type.
    std::string_view last_name() const { return steps() == 0 ? "" : name(steps() - 1); }

    /// Whether this is the address of a container, or of something in one.
    bool is_in_container() const { return type(0) == "dbs" && type(1) == "colls" && !name(1).empty(); }
    /// The first `count` steps, which must have names, without outer slashes.
    std::string link(std::size_t count) const;

private:
    std::string_view segment(std::size_t index) const {
        return index < segments_.size() ? std::string_view(segments_[index]) : std::string_view();
    }

    std::vector<std::string> segments_;
};

}  // namespace orrery::rest
