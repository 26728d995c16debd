#pragma once

// Points and arcs on the unit sphere.
//
// The service's edges are great-elliptic arcs: they lie in a plane through the Earth's centre. Stretching the
// ellipsoid into a sphere turns them into great-circle arcs, so what touches or contains what is decided exactly on
// the sphere. Only lengths and areas need the ellipsoid.

#include <cmath>
#include <optional>

namespace orrery::functions::spatial {

/// Points nearer than this coincide. It is about 0.06 mm on the ground.
inline constexpr double tolerance = 1e-11;

struct Vector {
    double x = 0;
    double y = 0;
    double z = 0;

    bool operator==(const Vector&) const = default;
    Vector operator+(Vector other) const { return {x + other.x, y + other.y, z + other.z}; }
    Vector operator-(Vector other) const { return {x - other.x, y - other.y, z - other.z}; }
    Vector operator*(double factor) const { return {x * factor, y * factor, z * factor}; }
};

inline double dot(Vector a, Vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

inline Vector cross(Vector a, Vector b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

inline double length(Vector a) {
    return std::sqrt(dot(a, a));
}

/// The zero vector stays as it is.
inline Vector unit(Vector a) {
    return a == Vector() ? a : a * (1 / length(a));
}

/// The shorter way between two points, which may be the same.
struct Arc {
    Vector from;
    Vector to;

    /// The pole on the left of the way; zero if the ends are the same. The difference keeps short arcs precise.
    Vector normal() const { return unit(cross(from, to - from)); }
    Vector middle() const { return unit(from + to); }
    double angle() const { return 2 * std::atan2(length(to - from), length(to + from)); }
    /// The straight distance between the ends, which orders arcs as their angles do.
    double chord() const { return length(to - from); }

    Vector nearest_to(Vector point) const {
        const Vector pole = normal();
        const Vector foot = unit(point - pole * dot(point - from, pole));
        if (dot(cross(from, foot), pole) > 0 && dot(cross(foot, to), pole) > 0) return foot;
        return length(point - from) <= length(point - to) ? from : to;
    }

    /// Where each arc passes from one side of the other to its other side. Merely touching is not crossing.
    std::optional<Vector> crossing(const Arc& other) const {
        if (!separates_ends_of(other) || !other.separates_ends_of(*this)) return std::nullopt;
        const Vector pole = normal();
        const Vector point =
            unit(other.from * std::abs(dot(other.to, pole)) + other.to * std::abs(dot(other.from, pole)));
        return dot(point, from + to) > 0 ? std::optional(point) : std::nullopt;
    }

private:
    bool separates_ends_of(const Arc& other) const {
        const Vector pole = normal();
        const double first = dot(other.from - from, pole);
        const double second = dot(other.to - from, pole);
        return (first > tolerance && second < -tolerance) || (first < -tolerance && second > tolerance);
    }
};

}  // namespace orrery::functions::spatial
