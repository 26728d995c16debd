#pragma once

#include <map>
#include <mutex>
#include <string>

#include "orrery/query.h"

namespace orrery::engine {

/// The functions that the host program offers to queries. Safe to share between threads.
class FunctionRegistry {
public:
    /// Replaces any function of that name. Throws Error{BadRequest} if a query could not call it.
    void add(std::string name, UserFunction function);
    /// Returns an empty function if none has this name.
    UserFunction find(const std::string& name) const;

private:
    mutable std::mutex mutex_;
    std::map<std::string, std::shared_ptr<const UserFunction>> functions_;
};

}  // namespace orrery::engine
