#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/functions/spatial/chain.h"
#include "core/json/value.h"

namespace orrery::functions::spatial {

/// A GeoJSON Point, LineString or Polygon, or the Multi form of one.
struct Shape {
    /// Each polygon's outer ring and then its holes, as positions in `chains`.
    struct Polygon {
        std::size_t first_ring;
        std::size_t ring_count;
    };

    std::span<const Chain> rings_of(Polygon polygon) const {
        return std::span(chains).subspan(polygon.first_ring, polygon.ring_count);
    }

    std::vector<Chain> chains;  ///< The points, lines or rings. Every ring has its polygon on its left.
    std::vector<Polygon> polygons;
    std::string fault;  ///< Why the GeoJSON is not valid, as a sentence. Empty if it is.
};

Shape read_geojson(json::Value geojson);

}  // namespace orrery::functions::spatial
