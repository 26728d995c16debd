#pragma once

#include <vector>

#include "core/indexing/path_rules.h"
#include "core/support/bytes.h"
#include "core/support/hash.h"
#include "store/search/declared_index.h"

namespace orrery::store::tiles {

/// What a container's definition says that its tiles hold.
struct TilePolicy {
    explicit TilePolicy(json::Value definition)
        : paths(definition.member("indexingPolicy")), fingerprint(paths.fingerprint()) {
        for (indexing::SearchIndex& declared : indexing::search_indexes(definition)) {
            const search::DeclaredIndex& index = search_indexes.emplace_back(std::move(declared));
            fingerprint = support::quick_hash(bytes::of(index.fingerprint()), fingerprint);
        }
    }

    indexing::PathRules paths;
    std::vector<search::DeclaredIndex> search_indexes;
    /// Differs between policies that give different tiles.
    std::uint64_t fingerprint;
};

}  // namespace orrery::store::tiles
