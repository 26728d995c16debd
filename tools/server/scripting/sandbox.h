#pragma once

// Scripts run in other processes, so that the limits are the kernel's to enforce. Within one process they would have
// holes: SpiderMonkey does not count all memory, and cannot interrupt every built-in function.

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "core/json/builder.h"
#include "orrery/json.h"
#include "tools/server/scripting/limits.h"
#include "tools/server/scripting/process.h"

namespace orrery::scripting {

/// Exclusive use of one process from a shared pool, with globals that no script has touched. For one thread at a time.
class Sandbox {
public:
    /// The number of sandboxes in use is limited. A script that needs a second one must skip the queue, because the
    /// holders of the others may be waiting for its transaction, which would be a deadlock.
    enum class Turn : std::uint8_t { Wait, Skip };
    /// Answers a script's request with JSON text. An exception ends the script.
    using Responder = std::function<std::string(const Json& request)>;

    explicit Sandbox(const Limits& limits, Turn turn = Turn::Wait);
    ~Sandbox();
    Sandbox(const Sandbox&) = delete;
    Sandbox& operator=(const Sandbox&) = delete;

    /// Runs `job`, which is JSON text, and returns its outcome. Throws if the script throws or passes a limit.
    Json run(std::string_view job, Deadline deadline, const Responder& respond = {});
    /// Forgets all that scripts have left in the globals.
    void reset();

private:
    std::string exchange_messages(std::string_view job, Deadline deadline, const Responder& respond);
    [[noreturn]] void fail_without_answer(Deadline deadline);

    Limits limits_;
    std::unique_ptr<Process> process_;  ///< Null once it has been stopped.
    bool is_used_ = false;
};

/// Begins the job that runs `script` in a sandbox, as an object that the caller may add to and must `end`.
json::Builder& begin_job(std::string_view role, const Json& script, json::Builder& job);

}  // namespace orrery::scripting
