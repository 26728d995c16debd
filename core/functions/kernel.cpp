// The parts of calling a function for a batch that do not depend on its signature.

#include <boost/container/small_vector.hpp>

#include "core/functions/signature.h"

namespace orrery::functions {

const bool* signature::defined_in_all(std::span<const json::Vector> numbers, std::size_t size, json::Arena& arena) {
    const bool* all = nullptr;
    for (const json::Vector& vector : numbers) {
        const bool* defined = vector.defined();
        if (defined == nullptr || all == nullptr) {
            all = defined != nullptr ? defined : all;
            continue;
        }
        bool* both = arena.allocate_array<bool>(size);
        support::vectorized([=] {
            for (std::size_t row = 0; row < size; ++row) both[row] = (int{all[row]} & int{defined[row]}) != 0;
        });
        all = both;
    }
    return all;
}

json::Vector call_for_rows(const Function& function, std::span<const json::Vector> arguments, std::size_t size,
                           CallContext& context) {
    if (function.kernel != nullptr) return function.kernel(arguments, size, context);

    json::Value* out = context.arena().allocate_array<json::Value>(size);
    boost::container::small_vector<json::Value, 8> row_arguments(arguments.size());
    boost::container::small_vector<std::pair<std::size_t, const json::Value*>, 8> varying;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        row_arguments[i] = arguments[i][0];
        if (!arguments[i].is_constant()) varying.emplace_back(i, json::to_values(arguments[i], size, context.arena()));
    }
    for (std::size_t row = 0; row < size; ++row) {
        if (row % rows_per_tick == 0) context.tick();
        for (const auto& [i, values] : varying) row_arguments[i] = values[row];
        out[row] = function.implementation({row_arguments.data(), row_arguments.size()}, context);
    }
    return json::Vector::of(out);
}

}  // namespace orrery::functions
