#pragma once

#include <optional>

#include "core/functions/search/vector.h"
#include "core/json/arena.h"
#include "core/json/vectors/selection.h"
#include "store/search/bounds.h"
#include "store/search/index_bytes.h"
#include "store/search/vector_format.h"

namespace orrery::store::search {

/// A view of a stored vector index. It is safe on any bytes.
class VectorIndex {
public:
    /// Borrows both arguments.
    void open(std::string_view stored, const SectionCheck* check);
    bool is_damaged() const { return bytes_.is_damaged(); }
    std::size_t entry_count() const { return header_.entry_count; }

    /// Bounds the results of `call` for `entries`, rounding errors included. It gives nothing if the index is damaged,
    /// or if the call's vector has other dimensions or no usual length.
    std::optional<Bounds> bound(const functions::DistanceCall& call, json::Selection entries, json::Arena& arena);

private:
    IndexBytes bytes_;
    VectorHeader header_{};
};

}  // namespace orrery::store::search
