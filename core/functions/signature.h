#pragma once

// Makes a row of the table from an ordinary C++ function.
//
// The function's signature is the whole type rule: each argument is converted to its parameter's type, and the result
// is undefined if one does not fit. The number of arguments allowed comes from the signature too.
//
//   double, std::int64_t, bool, std::string_view   a number, a whole number, a boolean, a string
//   Array, Object, Defined, json::Value            an array, an object, anything but undefined, anything at all
//   std::optional<T>                               an argument that may be left out
//   Arguments                                      one or more further arguments, unchecked
//   json::Arena&, CallContext&                     no argument; these come last

#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "core/functions/call_context.h"
#include "core/functions/function.h"

namespace orrery::functions {

struct Array : json::Value {};
struct Object : json::Value {};
struct Defined : json::Value {};

/// `value` as a T, or nothing if it is not one. A family's own types bring a static `from(json::Value)`.
template <typename T>
std::optional<T> convert(json::Value value) {
    if constexpr (std::is_same_v<T, json::Value>) {
        return value;
    } else if constexpr (std::is_same_v<T, std::int64_t>) {
        return value.to_integer();
    } else if constexpr (std::is_same_v<T, double>) {
        if (value.is_number()) return value.as_number();
    } else if constexpr (std::is_same_v<T, bool>) {
        if (value.is_boolean()) return value.is_true();
    } else if constexpr (std::is_same_v<T, std::string_view>) {
        if (value.is_string()) return value.as_string();
    } else if constexpr (std::is_same_v<T, Array>) {
        if (value.is_array()) return Array{value};
    } else if constexpr (std::is_same_v<T, Object>) {
        if (value.is_object()) return Object{value};
    } else if constexpr (std::is_same_v<T, Defined>) {
        if (value.is_defined()) return Defined{value};
    } else {
        return T::from(value);
    }
    return std::nullopt;
}

/// A result as a value. A std::string is copied to the arena, a std::string_view is borrowed, and nothing is undefined.
template <typename T>
json::Value to_value(const T& result, json::Arena& arena) {
    if constexpr (std::is_base_of_v<json::Value, T>) {
        return result;
    } else if constexpr (std::is_same_v<T, bool>) {
        return json::Value::boolean(result);
    } else if constexpr (std::is_integral_v<T>) {
        return json::Value::integer(static_cast<std::int64_t>(result));
    } else if constexpr (std::is_same_v<T, double>) {
        return json::Value::number(result);
    } else if constexpr (std::is_same_v<T, std::string_view>) {
        return json::Value::string(result);
    } else if constexpr (std::is_same_v<T, std::string>) {
        return arena.string(result);
    } else if constexpr (requires { result.has_value(); }) {
        return result ? to_value(*result, arena) : json::Value();
    } else {
        return result.to_value(arena);
    }
}

namespace signature {

/// How a parameter is filled, and how many arguments it takes. `read` gives something false if they do not fit.
template <typename T>
struct Parameter {
    static constexpr std::size_t least = 1, most = 1;
    static auto read(Arguments arguments, std::size_t index, CallContext&) { return convert<T>(arguments[index]); }
};

template <typename T>
struct Parameter<std::optional<T>> {
    static constexpr std::size_t least = 0, most = 1;
    static std::optional<std::optional<T>> read(Arguments arguments, std::size_t index, CallContext&) {
        const bool is_given = index < arguments.size();
        const std::optional<T> given = is_given ? convert<T>(arguments[index]) : std::nullopt;
        if (is_given && !given) return std::nullopt;
        return std::make_optional(given);
    }
};

template <>
struct Parameter<Arguments> {
    static constexpr std::size_t least = 1, most = any_number;
    static auto read(Arguments arguments, std::size_t index, CallContext&) {
        return std::optional(arguments.subspan(index));
    }
};

template <>
struct Parameter<CallContext&> {
    static constexpr std::size_t least = 0, most = 0;
    static CallContext* read(Arguments, std::size_t, CallContext& context) { return &context; }
};

template <>
struct Parameter<json::Arena&> {
    static constexpr std::size_t least = 0, most = 0;
    static json::Arena* read(Arguments, std::size_t, CallContext& context) { return &context.arena(); }
};

template <typename Pointer>
struct Of;

template <typename Result, typename... Types, bool never_throws>
struct Of<Result (*)(Types...) noexcept(never_throws)> {
    static constexpr std::size_t least = (Parameter<Types>::least + ... + 0);
    static constexpr std::size_t most =
        ((Parameter<Types>::most == any_number) || ...) ? any_number : (Parameter<Types>::most + ... + 0);

    template <auto function>
    static json::Value call([[maybe_unused]] Arguments arguments, CallContext& context) {
        const auto call_if_all_fit = [&](auto... given) {
            return (static_cast<bool>(given) && ...) ? to_value(function(*given...), context.arena()) : json::Value();
        };
        return [&]<std::size_t... index>(std::index_sequence<index...>) {
            return call_if_all_fit(Parameter<Types>::read(arguments, index, context)...);
        }(std::index_sequence_for<Types...>());
    }
};

}  // namespace signature

template <auto function>
constexpr Function scalar(std::string_view name, std::string_view parameters = {}, std::string_view summary = {},
                          Purity purity = Purity::Pure) {
    using Signature = signature::Of<decltype(function)>;
    return {name, Signature::least, Signature::most, &Signature::template call<function>, parameters, summary, purity};
}

enum class Quantifier : bool { Any, All };

/// The three-valued OR or AND of `test` over `candidates`. A candidate that is no T counts as undefined.
template <Quantifier quantifier, typename T, typename Test>
std::optional<bool> quantify(Arguments candidates, Test test) {
    constexpr bool decisive = quantifier == Quantifier::Any;
    bool is_unknown = false;
    for (const json::Value value : candidates) {
        const std::optional<T> candidate = convert<T>(value);
        if (!candidate) {
            is_unknown = true;
        } else if (test(*candidate) == decisive) {
            return decisive;
        }
    }
    return is_unknown ? std::nullopt : std::optional(!decisive);
}

}  // namespace orrery::functions
