#pragma once

// The languages that a container's `fullTextPolicy` gives to paths.

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "core/indexing/column_path.h"
#include "core/json/value.h"

namespace orrery::indexing {

class TextLanguages {
public:
    /// Borrows from `policy`, which may be undefined.
    explicit TextLanguages(json::Value policy);

    /// The tag of the language of the text at `path`, or of other text if there is no path.
    std::string_view tag_of(const std::optional<ColumnPath>& path) const;

private:
    std::string_view default_tag_;
    std::unordered_map<std::string, std::string_view> tags_;
};

/// Whether the service has that language. Ignores case.
bool is_service_language(std::string_view tag);

/// The tags of those languages, as a list for a message.
std::string service_languages();

}  // namespace orrery::indexing
