#pragma once

#include <string>
#include <vector>

#include "core/json/value.h"
#include "store/tiles/column_path.h"
#include "store/tiles/format.h"

namespace orrery::store::tiles {

/// The values that one path has in the items of a tile, in row order. An undefined one is opaque.
struct Occurrences {
    void add(std::size_t row, json::Value value) {
        rows.push_back(static_cast<RowNumber>(row));
        values.push_back(value);
    }

    std::vector<RowNumber> rows;
    std::vector<json::Value> values;
};

/// Appends a column to `tile`. Returns false, having appended nothing, if there are too many different values.
bool write_column(const ColumnPath& path, const Occurrences& occurrences, std::size_t row_count, std::string& tile);

}  // namespace orrery::store::tiles
