#pragma once

// The full-text and vector indexes that a container's `indexingPolicy` declares.

#include <string>
#include <vector>

#include "core/indexing/column_path.h"
#include "core/json/value.h"

namespace orrery::indexing {

struct SearchIndex {
    enum class Kind : std::uint8_t { FullText, Vector };

    Kind kind;
    std::string path_text;  ///< As the policy writes it.
    ColumnPath path;
    std::string language{};      ///< The tag of a full-text path's language.
    std::size_t dimensions = 0;  ///< Those of a vector path's embedding, or 0 if it states none.
};

/// It leaves out system and computed properties, which are not stored in the item. `definition` may be undefined.
std::vector<SearchIndex> search_indexes(json::Value definition);

}  // namespace orrery::indexing
