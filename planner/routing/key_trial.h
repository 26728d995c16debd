#pragma once

#include <array>

#include "core/partition/key_definition.h"
#include "planner/rewrite/bindings.h"
#include "planner/routing/key_cover.h"

namespace orrery::planner {

/// Knows which paths are the dimensions of a key, and tries values for them against a block's filters.
class KeyTrial : private BoundInterpreter {
public:
    /// All three must outlive it.
    KeyTrial(const Bindings& bindings, const partition::KeyDefinition& key, json::Arena& arena);

    /// For each dimension, a candidate or null.
    using Assumption = std::array<const Candidate*, dimension_count>;

    /// False only if no item with these values passes the filters of `block`.
    bool may_pass(const Block& block, const Assumption& assumption);

    std::optional<std::size_t> dimension_of(std::span<const json::PropertyName> path) const;
    /// The level of the key that is `/id`, if there is one, and otherwise the dimension after the levels.
    std::size_t id_dimension() const { return id_dimension_; }

private:
    std::optional<json::Value> leaf(const Term& term) override;
    std::optional<json::Value> comparable(const Term& term) override;

    std::array<std::span<const json::PropertyName>, dimension_count> paths_;
    std::size_t id_dimension_;
    Assumption assumption_{};
};

}  // namespace orrery::planner
