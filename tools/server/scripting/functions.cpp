// User-defined functions in queries.

#include "tools/server/scripting/functions.h"

#include <algorithm>
#include <mutex>
#include <set>

#include "core/json/text.h"
#include "tools/server/scripting/sandbox.h"

namespace orrery::scripting {
namespace {

/// Runs the function calls of one query, one at a time, in a sandbox that it acquires on the first call.
class QueryFunctions {
public:
    QueryFunctions(const Limits& limits, std::optional<Deadline> deadline) : limits_(limits), deadline_(deadline) {}

    Json call(const Json& script, const std::vector<Json>& arguments) {
        if (!std::ranges::all_of(arguments, &Json::is_defined)) return {};
        const std::scoped_lock lock(mutex_);
        if (failure_) std::rethrow_exception(failure_);
        try {
            if (!sandbox_) sandbox_.emplace(limits_, deadline_ ? Sandbox::Turn::Skip : Sandbox::Turn::Wait);
            const Deadline deadline = deadline_.value_or(Deadline::clock::now() + limits_.time);
            const Json result = sandbox_->run(job_for(script, arguments), deadline)["result"];
            return result.is_defined() ? Json::parse(result.as_string()) : Json();
        } catch (...) {
            failure_ = std::current_exception();
            throw;
        }
    }

private:
    std::string job_for(const Json& script, const std::vector<Json>& arguments) {
        json::Builder job;
        const bool is_new = sent_.insert(script["id"].as_string()).second;
        begin_job("function", is_new ? script : Json::object({{"id", script["id"]}}), job);
        job.name("arguments").begin_array();
        for (const Json& argument : arguments) job.add(json::view(argument));
        return json::to_text(job.end().end().value());
    }

    const Limits limits_;
    const std::optional<Deadline> deadline_;  ///< The deadline of the script that runs the query, if any.
    std::mutex mutex_;
    std::optional<Sandbox> sandbox_;
    std::set<std::string> sent_;  ///< The functions whose source the sandbox has.
    std::exception_ptr failure_;
};

}  // namespace

engine::FunctionFinder make_function_finder(const Container& container, const Limits& limits,
                                            std::optional<Caller> caller) {
    auto functions = std::make_shared<QueryFunctions>(limits, caller ? std::optional(caller->deadline) : std::nullopt);
    return [container, functions, caller](const std::string& name) -> UserFunction {
        constexpr auto kind = ResourceKind::UserDefinedFunction;
        try {
            const engine::Resource script =
                caller ? caller->transaction.script(kind, name) : engine::Resource(container).child(kind, name);
            return std::bind_front(&QueryFunctions::call, functions, script.body());
        } catch (const Error& error) {
            if (error.status() != Status::NotFound) throw;
            return {};
        }
    };
}

engine::FunctionFinder function_finder(const Container& container, const Limits& limits) {
    return make_function_finder(container, limits, std::nullopt);
}

}  // namespace orrery::scripting
