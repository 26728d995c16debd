#pragma once

// Between the unit sphere of sphere.h and the WGS-84 ellipsoid.

#include <span>

#include "core/functions/spatial/sphere.h"

namespace orrery::functions::spatial {

/// From degrees.
Vector point_at(double longitude, double latitude);

double metres_along(const Arc& arc);

/// In square metres, of the smaller side of a closed ring: positive if that side is on the left.
double signed_area(std::span<const Vector> ring);

double area_of_earth();

}  // namespace orrery::functions::spatial
