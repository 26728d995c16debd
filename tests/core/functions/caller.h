#pragma once

#include <vector>

#include "core/functions/call_context.h"
#include "core/functions/function.h"

namespace orrery::testing {

/// Calls functions under a clock that started at 2024-02-29T12:00:00Z and now stands 1.5 seconds later.
struct Caller {
    static constexpr std::chrono::system_clock::time_point started{std::chrono::seconds(1'709'208'000)};

    explicit Caller(std::size_t memory_limit = json::Arena::default_limit) : arena(memory_limit) {}

    json::Value operator()(const functions::Function& function, const std::vector<json::Value>& arguments) {
        return function.implementation(arguments, context);
    }
    json::Value operator()(std::string_view name, const std::vector<json::Value>& arguments) {
        return (*this)(*functions::find_function(name), arguments);
    }

    json::Arena arena;
    functions::QueryClock clock{[] { return started + std::chrono::milliseconds(1500); }, started};
    functions::CallContext context{arena, clock};
};

}  // namespace orrery::testing
