#pragma once

#include <limits>
#include <memory>
#include <optional>

#include "executor/batch/documents.h"
#include "executor/batch/workspace.h"
#include "store/search/bounds.h"

namespace orrery::executor {

using store::search::Bounds;

/// A call of a search function whose other arguments are known, so that an index of its subject can answer it.
/// Each method gives nothing where the documents have no index that can, and the call is then evaluated as any other.
/// It is safe to share between threads.
class IndexedCall {
public:
    static constexpr double no_cutoff = -std::numeric_limits<double>::infinity();

    /// `text_or_vector` must outlive it.
    explicit IndexedCall(const planner::Term& text_or_vector) : subject(text_or_vector) {}
    IndexedCall(const IndexedCall&) = delete;
    IndexedCall& operator=(const IndexedCall&) = delete;
    virtual ~IndexedCall() = default;

    /// The exact results.
    virtual std::optional<Vector> values(const Place& /*place*/, Workspace& /*workspace*/) const {
        return std::nullopt;
    }

    /// Bounds of results that are numbers. They may be null if every result is below `cutoff`.
    virtual std::optional<Bounds> bounds(const Place& place, double cutoff, Workspace& workspace) const = 0;

    const planner::Term& subject;
};

/// Takes a call that has an index. It gives null if the call's arguments are such that no index can answer it.
std::unique_ptr<IndexedCall> prepare_indexed_call(const planner::Term& call, Workspace& workspace);

}  // namespace orrery::executor
