#include <cmath>

#include "core/functions/families.h"
#include "core/functions/signature.h"
#include "core/json/text.h"

namespace orrery::functions {
namespace {

using json::Type;
using json::Value;

template <Type type>
bool has_type(Value value) {
    return value.type() == type;
}

bool is_defined(Value value) {
    return value.is_defined();
}

bool is_primitive(Value value) {
    return value.is_defined() && !value.is_container();
}

bool is_finite_number(Value value) {
    return value.is_number() && std::isfinite(value.as_number());
}

bool is_integer(Value value) {
    return value.to_integer().has_value();
}

template <Type type>
Value parse_as(std::string_view text, CallContext& context) {
    context.arena().require(text.size());
    auto& parsed = context.cache<json::Builder>();
    parsed.clear();
    if (!json::try_parse(text, parsed) || parsed.value().type() != type) return {};
    return context.arena().copy(parsed.value());
}

Value to_string(Defined value, json::Arena& arena) {
    if (value.is_string()) return value;
    arena.require(encoded_size(value));
    return arena.string(json::to_text(value));
}

constexpr Function rows[] = {
    scalar<has_type<Type::Array>>("IS_ARRAY", "value", "Whether it is an array."),
    scalar<has_type<Type::Boolean>>("IS_BOOL", "value", "Whether it is `true` or `false`."),
    scalar<is_defined>("IS_DEFINED", "value", "Whether there is a value. `null` is one."),
    scalar<is_finite_number>("IS_FINITE_NUMBER", "value", "Whether it is a number other than NaN or an infinity."),
    scalar<is_integer>("IS_INTEGER", "value", "Whether it is a whole number that fits a signed 64-bit integer."),
    scalar<has_type<Type::Null>>("IS_NULL", "value", "Whether it is `null`."),
    scalar<has_type<Type::Number>>("IS_NUMBER", "value", "Whether it is a number."),
    scalar<has_type<Type::Object>>("IS_OBJECT", "value", "Whether it is an object."),
    scalar<is_primitive>("IS_PRIMITIVE", "value", "Whether it is a string, a number, a boolean or `null`."),
    scalar<has_type<Type::String>>("IS_STRING", "value", "Whether it is a string."),
    scalar<parse_as<Type::Array>>("StringToArray", "text", "The array written in the JSON text."),
    scalar<parse_as<Type::Boolean>>("StringToBoolean", "text", "The boolean written in the JSON text."),
    scalar<parse_as<Type::Null>>("StringToNull", "text", "`null`, if the JSON text says so."),
    scalar<parse_as<Type::Number>>("StringToNumber", "text", "The number written in the JSON text."),
    scalar<parse_as<Type::Object>>("StringToObject", "text", "The object written in the JSON text."),
    scalar<to_string>("ToString", "value", "Compact JSON text. A string comes back as it is."),
    {"DOCUMENTID", 1, 1, nullptr, "item", "An integer that identifies a stored item.", Purity::Pure, Role::Identity},
};

}  // namespace

constinit const Family type_family = {"Types and conversions", rows};

}  // namespace orrery::functions
