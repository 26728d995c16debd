#pragma once

#include <unordered_set>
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
            const std::span<const std::uint64_t> enclosing = declared.path.enclosing_hashes();
            above_search_indexes.insert(enclosing.begin(), enclosing.end());
            const search::DeclaredIndex& index = search_indexes.emplace_back(std::move(declared));
            fingerprint = support::quick_hash(bytes::of(index.fingerprint()), fingerprint);
        }
    }

    /// Whether a tile looks at what lies below `path`. A query needs the column of an array to reach the entries of a
    /// search index below it, even if the array is excluded.
    bool explores(const indexing::ColumnPath& path) const {
        return paths.includes_below(path) || above_search_indexes.contains(path.subtree_hash());
    }

    indexing::PathRules paths;
    std::vector<search::DeclaredIndex> search_indexes;
    std::unordered_set<std::uint64_t> above_search_indexes;  ///< The `subtree_hash` of each path that leads to one.
    /// Differs between policies that give different tiles.
    std::uint64_t fingerprint;
};

}  // namespace orrery::store::tiles
