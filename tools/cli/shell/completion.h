#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "orrery/container.h"

namespace orrery::cli {

/// The possible completions of the end of a line.
struct Completions {
    std::string_view typed{};  ///< The end of the line, which any one of the candidates replaces.
    std::vector<std::string> candidates{};
};

/// The property names found in a sample of a container's items.
class PropertySample {
public:
    explicit PropertySample(const Container& container);

    /// The property accesses that may follow `path` and whose names start with `stem`: ".name", or `["name"]` if the
    /// name is not an identifier.
    std::vector<std::string> steps_after(const std::string& path, std::string_view stem) const;

private:
    void add(const std::string& path, const Json& value);

    std::map<std::string, std::set<std::string>> names_;  ///< By the path to their object, such as "" or ".device".
};

/// Those of `words` that start with `typed`, in any letter case.
Completions complete_among(std::string_view typed, const std::vector<std::string>& words);

/// Completes a property name after a dot, and else a keyword or a function.
Completions complete_query(std::string_view line, const PropertySample* properties);

}  // namespace orrery::cli
