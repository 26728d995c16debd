#pragma once

#include <csignal>
#include <stop_token>
#include <thread>

namespace orrery::cli {

/// While an Interrupt exists, Ctrl-C requests a stop instead of ending the program. Only one may exist at a time.
class Interrupt {
public:
    Interrupt();
    Interrupt(const Interrupt&) = delete;
    Interrupt& operator=(const Interrupt&) = delete;
    ~Interrupt();

    std::stop_token token() const { return source_.get_token(); }

private:
    std::stop_source source_;
    struct sigaction previous_{};
    std::thread watcher_;
};

}  // namespace orrery::cli
