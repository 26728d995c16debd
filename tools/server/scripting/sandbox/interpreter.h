#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "tools/server/scripting/channel.h"

namespace orrery::scripting {

/// SpiderMonkey, with the server-side API of api/. A process has one for its whole life. It ends the process when it
/// runs out of memory or cannot go on.
class Interpreter {
public:
    /// Scripts send their requests over `channel`. Garbage is collected so as to stay well under `memory`.
    Interpreter(Channel& channel, std::size_t memory);
    ~Interpreter();

    /// Runs `job` and returns its outcome. Both are JSON text.
    std::string run(std::string_view job);
    /// Makes new globals for the jobs that follow.
    void reset();

    struct State;

private:
    std::unique_ptr<State> state_;
};

}  // namespace orrery::scripting
