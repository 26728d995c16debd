#pragma once

#include <cstddef>

#include <sys/types.h>

#include "tools/server/scripting/channel.h"

namespace orrery::scripting {

/// A running `orrery-sandbox`, the program that lies beside this one.
class Process {
public:
    /// Returns once it is ready. Throws Error{InternalServerError} if it cannot be started.
    explicit Process(std::size_t memory_limit);
    ~Process();
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;

    std::size_t memory_limit() const { return memory_limit_; }
    Channel& channel() { return channel_; }

    bool is_running();
    /// Ends the process if it is still running. Returns its status, as `waitpid` gives it.
    int stop();

private:
    void spawn(int socket);

    std::size_t memory_limit_;
    int socket_ = -1;
    Channel channel_{-1};
    pid_t id_ = 0;  ///< 0 once it has ended.
    int status_ = 0;
};

}  // namespace orrery::scripting
