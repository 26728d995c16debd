#pragma once

// Makes a row of the table from an ordinary C++ function.
//
// The function's signature is the whole type rule: each argument is converted to its parameter's type, and the result
// is undefined if one does not fit. The number of arguments allowed comes from the signature too, and so does the
// kernel, which is a loop that calls the function for each row of a batch.
//
//   double, std::int64_t, bool, std::string_view   a number, a whole number, a boolean, a string
//   Array, Object, Defined, json::Value            an array, an object, anything but undefined, anything at all
//   TypeOf, ArrayLength, NumberArray               the type of anything, the length of an array, an array of numbers
//   std::optional<T>                               an argument that may be left out
//   Arguments                                      one or more further arguments, unchecked
//   json::Arena&, CallContext&                     no argument; these come last

#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/functions/call_context.h"
#include "core/functions/function.h"
#include "core/support/vectorized.h"

namespace orrery::functions {

struct Array : json::Value {};
struct Object : json::Value {};
struct Defined : json::Value {};

/// A parameter's type may say how much of its argument it needs, which lets a scan leave the rest unread.
struct TypeOf {
    static constexpr json::Need need = json::Need::Kind;
    static std::optional<TypeOf> from(json::Value value) { return TypeOf{value.type()}; }

    json::Type type;
};

struct ArrayLength {
    static constexpr json::Need need = json::Need::Length;
    static std::optional<ArrayLength> from(json::Value value) {
        return value.is_array() ? std::optional(ArrayLength{value.size()}) : std::nullopt;
    }

    std::size_t length;
};

/// The elements of an array that holds one or more numbers, and nothing else.
struct NumberArray : std::span<const double> {
    static constexpr json::Need need = json::Need::Numbers;
};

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

/// Converts the argument of one row after another. The result is false if it does not fit, and otherwise lasts until
/// the next call.
template <typename T>
struct Converter {
    std::optional<T> operator()(json::Value value) const { return convert<T>(value); }
};

template <>
class Converter<NumberArray> {
public:
    std::optional<NumberArray> operator()(json::Value value) {
        if (!value.is_array() || value.size() == 0) return std::nullopt;
        numbers_.resize(value.size());
        for (std::size_t i = 0; i < numbers_.size(); ++i) {
            const json::Value element = value.element(i);
            if (!element.is_number()) return std::nullopt;
            numbers_[i] = element.as_number();
        }
        return NumberArray{numbers_};
    }

    std::optional<NumberArray> operator()(const json::NumberLists& lists, std::size_t row) {
        const json::Selection range = json::Selection::range(lists.begins[row], lists.ends[row] - lists.begins[row]);
        if (range.empty()) return std::nullopt;
        numbers_.resize(range.size());
        return NumberArray{{lists.numbers.read_in_sequence(range, numbers_.data()), range.size()}};
    }

private:
    std::vector<double> numbers_;
};

/// Reads one argument of a kernel, row by row. A constant is converted only once.
template <typename T>
class Column {
public:
    Column(const json::Vector& vector, std::size_t size, CallContext& context) {
        if (vector.is_constant()) {
            current_ = convert_(vector[0]);
        } else if (vector.type() == json::Vector::Type::Lists) {
            lists_ = &vector.lists();
        } else {
            values_ = json::to_values(vector, size, context.arena());
        }
    }

    /// Returns null if the argument does not fit.
    const T* operator()(std::size_t row) {
        if constexpr (std::is_same_v<T, NumberArray>) {
            if (lists_ != nullptr) current_ = convert_(*lists_, row);
        }
        if (values_ != nullptr) {
            const std::optional<T> converted = convert_(values_[row]);
            if (!converted) return nullptr;
            current_.emplace(*converted);
        }
        return current_ ? &*current_ : nullptr;
    }

private:
    Converter<T> convert_;
    std::optional<T> current_;
    const json::Value* values_ = nullptr;
    const json::NumberLists* lists_ = nullptr;
};

/// The same for an argument that may be left out.
template <typename T>
class OptionalColumn {
public:
    OptionalColumn(const json::Vector* vector, std::size_t size, CallContext& context)
        : column_(vector != nullptr ? *vector : json::Vector(), size, context),
          varies_(vector != nullptr && !vector->is_constant()) {
        fits_ = vector == nullptr || varies_ || load(0);
    }

    const std::optional<T>* operator()(std::size_t row) { return (varies_ ? load(row) : fits_) ? &current_ : nullptr; }

private:
    bool load(std::size_t row) {
        const T* converted = column_(row);
        if (converted != nullptr) current_.emplace(*converted);
        return converted != nullptr;
    }

    Column<T> column_;
    std::optional<T> current_;
    bool varies_;
    bool fits_;
};

/// How a parameter is filled, and how many arguments it takes. `reader` gives a function of a row's number, whose
/// result is false if the argument does not fit. For a single call it takes no row.
template <typename T>
struct Parameter {
    static constexpr std::size_t least = 1, most = 1;

    static auto reader(Arguments arguments, std::size_t index, CallContext& /*context*/) {
        return [convert = Converter<T>(), value = arguments[index]]() mutable { return convert(value); };
    }
    static auto reader(std::span<const json::Vector> arguments, std::size_t index, std::size_t size,
                       CallContext& context) {
        return Column<T>(arguments[index], size, context);
    }
};

template <typename T>
struct Parameter<std::optional<T>> {
    static constexpr std::size_t least = 0, most = 1;

    static auto reader(Arguments arguments, std::size_t index, CallContext& /*context*/) {
        return [=]() -> std::optional<std::optional<T>> {
            if (index >= arguments.size()) return std::make_optional<std::optional<T>>();
            const std::optional<T> given = convert<T>(arguments[index]);
            return given ? std::make_optional(given) : std::nullopt;
        };
    }
    static auto reader(std::span<const json::Vector> arguments, std::size_t index, std::size_t size,
                       CallContext& context) {
        return OptionalColumn<T>(index < arguments.size() ? &arguments[index] : nullptr, size, context);
    }
};

template <>
struct Parameter<Arguments> {
    static constexpr std::size_t least = 1, most = any_number;

    static auto reader(Arguments arguments, std::size_t index, CallContext& /*context*/) {
        return [=] { return std::optional(arguments.subspan(index)); };
    }
};

template <typename T>
struct Parameter<T&> {
    static constexpr std::size_t least = 0, most = 0;

    static auto reader(Arguments /*arguments*/, std::size_t /*index*/, CallContext& context) {
        if constexpr (std::is_same_v<T, json::Arena>) {
            return [arena = &context.arena()](auto... /*row*/) { return arena; };
        } else {
            return [all = &context](auto... /*row*/) { return all; };
        }
    }
    static auto reader(std::span<const json::Vector> /*arguments*/, std::size_t index, std::size_t /*size*/,
                       CallContext& context) {
        return reader({}, index, context);
    }
};

template <typename T>
constexpr json::Need need_of() {
    if constexpr (requires { T::need; }) {
        return T::need;
    } else {
        return json::Need::All;
    }
}

/// The mask of the rows in which all of `numbers` are defined; null if that is every row.
const bool* defined_in_all(std::span<const json::Vector> numbers, std::size_t size, json::Arena& arena);

/// Whether a result is an optional of a family's own type, which has to be written out to become a value.
template <typename T>
constexpr bool is_costly_result =
    requires(const T& result, json::Arena& arena) { result->to_value(arena), *result == *result; };

template <auto function, std::size_t... index>
struct NumberLoop {
    void operator()() const {
        for (std::size_t row = 0; row < size; ++row) out[row] = function(in[index][row]...);
    }

    std::array<const double*, sizeof...(index)> in;
    double* out;
    std::size_t size;
};

template <typename Pointer>
struct Of;

template <typename Result, typename... Types, bool never_throws>
struct Of<Result (*)(Types...) noexcept(never_throws)> {
    static constexpr std::size_t least = (Parameter<Types>::least + ... + 0);
    static constexpr std::size_t most =
        ((Parameter<Types>::most == any_number) || ...) ? any_number : (Parameter<Types>::most + ... + 0);
    static constexpr std::array<json::Need, sizeof...(Types) + 2> needs = {need_of<Types>()...};
    using Indexes = std::index_sequence_for<Types...>;

    template <auto function>
    static json::Value call_if_all_fit(json::Arena& arena, const auto&... given) {
        return (static_cast<bool>(given) && ...) ? to_value(function(*given...), arena) : json::Value();
    }

    template <auto function>
    static json::Value call([[maybe_unused]] Arguments arguments, CallContext& context) {
        return [&]<std::size_t... index>(std::index_sequence<index...>) {
            return call_if_all_fit<function>(context.arena(), Parameter<Types>::reader(arguments, index, context)()...);
        }(Indexes());
    }

    /// The kernel of a function from doubles to a double. It computes the undefined rows too, and so has no branch.
    template <auto function>
    static json::Vector map_numbers(std::span<const json::Vector> arguments, std::size_t size, CallContext& context) {
        json::Arena& arena = context.arena();
        return [&]<std::size_t... index>(std::index_sequence<index...>) {
            const json::Vector numbers[] = {json::to_numbers(arguments[index], size, arena)...};
            double* out = arena.allocate_array<double>(size);
            support::vectorized(NumberLoop<function, index...>{{numbers[index].numbers()...}, out, size});
            return json::Vector::of(out, defined_in_all(numbers, size, arena));
        }(Indexes());
    }

    template <auto function, typename Entry>
    [[gnu::flatten, gnu::noinline]] static void loop(Entry* out, std::size_t size, CallContext& context,
                                                     auto... readers) {
        json::Arena& arena = context.arena();
        // Neighbours in a sorted dictionary often give the same result, which is then made into a value only once.
        [[maybe_unused]] std::conditional_t<is_costly_result<Result>, Result, bool> last_result{};
        [[maybe_unused]] json::Value last_value;
        const auto call = [&](auto*... given) {
            if (((given == nullptr) || ...)) return json::Value();
            if constexpr (is_costly_result<Result>) {
                const Result result = function(*given...);
                if (!result) return json::Value();
                if (!last_result || *last_result != *result) last_value = last_result.emplace(*result).to_value(arena);
                return last_value;
            } else {
                return to_value(function(*given...), arena);
            }
        };
        for (std::size_t row = 0; row < size; ++row) {
            if (row % rows_per_tick == 0) context.tick();
            if constexpr (std::is_same_v<Entry, json::Tag>) {
                out[row] = call(readers(row)...).tag();
            } else {
                out[row] = call(readers(row)...);
            }
        }
    }

    /// The kernel of any other function.
    template <auto function>
    static json::Vector map([[maybe_unused]] std::span<const json::Vector> arguments, std::size_t size,
                            CallContext& context) {
        constexpr bool is_test = std::is_same_v<Result, bool> || std::is_same_v<Result, std::optional<bool>>;
        auto* out = context.arena().allocate_array<std::conditional_t<is_test, json::Tag, json::Value>>(size);
        [&]<std::size_t... index>(std::index_sequence<index...>) {
            loop<function>(out, size, context, Parameter<Types>::reader(arguments, index, size, context)...);
        }(Indexes());
        return json::Vector::of(out);
    }

    template <auto function>
    static constexpr Kernel kernel() {
        if constexpr (most == any_number) {
            return nullptr;
        } else if constexpr (most > 0 && (std::is_same_v<Result, double> && ... && std::is_same_v<Types, double>)) {
            return &map_numbers<function>;
        } else {
            return &map<function>;
        }
    }
};

}  // namespace signature

template <auto function>
constexpr Function scalar(std::string_view name, std::string_view parameters = {}, std::string_view summary = {},
                          Purity purity = Purity::Pure) {
    using Signature = signature::Of<decltype(function)>;
    return {.name = name,
            .min_arguments = Signature::least,
            .max_arguments = Signature::most,
            .implementation = &Signature::template call<function>,
            .parameters = parameters,
            .summary = summary,
            .purity = purity,
            .kernel = Signature::template kernel<function>(),
            .needs = {Signature::needs[0], Signature::needs[1]}};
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
