#pragma once

// The table of built-in functions. Name checks, constant folding, execution and the reference page all read it.

#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include "core/json/value.h"

namespace orrery::functions {

class CallContext;

using Arguments = std::span<const json::Value>;

/// The result may borrow from the arguments or from the context's arena. An argument of the wrong type gives
/// undefined, never an error. The caller has checked the number of arguments.
using Implementation = json::Value (*)(Arguments arguments, CallContext& context);

enum class Purity : std::uint8_t {
    Pure,      ///< Depends on its arguments alone, so it may be folded, and evaluated once per distinct value.
    Volatile,  ///< Reads the clock or is random.
};

/// Who evaluates a call. Only a Scalar has an implementation in the table.
enum class Role : std::uint8_t {
    Scalar,
    Aggregate,  ///< See accumulator.h.
    Scoring,    ///< FullTextScore and RRF, which need every row: see ranking.h.
    Identity,   ///< DOCUMENTID, which reads the stored item's header.
};

inline constexpr std::size_t any_number = std::numeric_limits<std::size_t>::max();

struct Function {
    std::string_view name;  ///< As the service's documentation spells it.
    std::size_t min_arguments;
    std::size_t max_arguments;
    Implementation implementation;
    std::string_view parameters;  ///< For the reference page, such as "text, start, count".
    std::string_view summary;     ///< For the reference page: one sentence.
    Purity purity = Purity::Pure;
    Role role = Role::Scalar;
    bool takes_all_or_none = false;  ///< Its optional arguments come together.

    bool accepts(std::size_t count) const {
        if (takes_all_or_none) return count == min_arguments || count == max_arguments;
        return count >= min_arguments && count <= max_arguments;
    }
};

/// The functions of one kind, such as "Strings".
struct Family {
    std::string_view title;
    std::span<const Function> functions;
    std::string_view introduction{};  ///< For the reference page: what holds for all of them.
};

std::span<const Family> families();

/// Ignores case. Null if there is no such function.
const Function* find_function(std::string_view name);

/// The function that `name` is most likely a slip for; null if none is close.
const Function* nearest_function(std::string_view name);

}  // namespace orrery::functions
