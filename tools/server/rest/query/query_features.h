#pragma once

// What a client has to do to merge the rows of several partitions, under the service's names for it.

#include <string_view>
#include <vector>

#include "engine/internal.h"

namespace orrery::rest {

/// The names in `x-ms-cosmos-supported-query-features`.
namespace feature {
inline constexpr std::string_view distinct_count = "DCount";
inline constexpr std::string_view non_value_aggregate = "NonValueAggregate";
}  // namespace feature

/// It is empty for a query whose partitions' rows need only be joined end to end.
std::vector<std::string_view> features_needed(const Query& query, const engine::QueryTraits& traits);

/// Throws Error{BadRequest} for DISTINCT, GROUP BY or an aggregate in the subquery of FROM, unless that counts distinct
/// rows or needs no merging. Call this for a query across partition keys, whose subquery the service would run on each
/// partition alone.
void refuse_grouping_in_from(const Query& query, const engine::QueryTraits& traits);

/// Whether the client's list, whose names are parted by commas, has this one.
bool lists_feature(std::string_view supported, std::string_view name);

/// Throws Error{BadRequest}, in the service's words, that names each needed feature which the client does not list.
void require_features(const std::vector<std::string_view>& needed, std::string_view supported);

}  // namespace orrery::rest
