#include "core/functions/families.h"
#include "core/functions/signature.h"
#include "core/functions/spatial/relations.h"

namespace orrery::functions {
namespace {

using json::Value;
using spatial::Shape;

/// The shape last given as one operand. A query's own shape is the same for every row, so it is read and checked once.
class Operand {
public:
    const Shape& load(Object geojson) {
        if (geojson.payload() != encoded_) {
            shape_ = spatial::read_geojson(geojson);
            encoded_ = geojson.payload();
        }
        return shape_;
    }

private:
    std::string encoded_;
    Shape shape_;
};

template <auto relation>
Value related(Object first_geojson, Object second_geojson, CallContext& context) {
    auto& operands = context.cache<std::pair<Operand, Operand>>();
    const Shape& first = operands.first.load(first_geojson);
    const Shape& second = operands.second.load(second_geojson);
    if (!first.fault.empty() || !second.fault.empty()) return {};
    return to_value(relation(first, second, context), context.arena());
}

std::optional<double> area(Object geojson) {
    const Shape shape = spatial::read_geojson(geojson);
    return shape.fault.empty() ? std::optional(square_metres(shape)) : std::nullopt;
}

bool is_valid(Object geojson) {
    return spatial::read_geojson(geojson).fault.empty();
}

Value validity(Object geojson, json::Arena& arena) {
    const std::string fault = spatial::read_geojson(geojson).fault;
    const json::Member members[] = {{"valid", Value::boolean(fault.empty())},
                                    {"reason", fault.empty() ? Value() : Value::string(fault)}};
    return arena.object(members);
}

constexpr Function rows[] = {
    scalar<area>("ST_AREA", "shape", "The area in square metres; 0 for points and lines."),
    scalar<related<spatial::metres_between>>("ST_DISTANCE", "shape, shape",
                                             "The metres between the nearest two points."),
    scalar<related<spatial::intersects>>("ST_INTERSECTS", "shape, shape", "Whether they have a point in common."),
    scalar<is_valid>("ST_ISVALID", "shape", "Whether the object is a valid shape."),
    scalar<validity>("ST_ISVALIDDETAILED", "shape", "`{\"valid\": true}`, or `{\"valid\": false, \"reason\": text}`."),
    scalar<related<spatial::is_within>>("ST_WITHIN", "shape, shape",
                                        "Whether all of the first lies in the second, or on its boundary."),
};

}  // namespace

constinit const Family spatial_family = {
    "Geography", rows,
    "A shape is a GeoJSON Point, LineString or Polygon, or the Multi form of one, on the WGS-84 ellipsoid with "
    "longitude first. An outer ring runs counter-clockwise; a clockwise one means everything outside it. A polygon has "
    "at most 4,096 points. Measuring or comparing an invalid shape gives undefined."};

}  // namespace orrery::functions
