#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>

#include "tools/server/http/server.h"
#include "tools/server/http/socket.h"

namespace orrery::http {

/// Tracks what a connection's thread is doing, and since when. That thread blocks in its reads and writes, so the
/// listening thread ends a wait that has timed out by shutting down the socket. It is safe to use from both threads.
class Connection {
public:
    using Time = std::chrono::steady_clock::time_point;
    enum class Phase : std::uint8_t { Idle, Receiving, Handling, Sending, Finished };

    /// The socket is borrowed.
    explicit Connection(Socket& socket) : socket_(socket) {}

    Socket& socket() const { return socket_; }
    /// Starts a phase, and the clock for its time-out.
    void enter(Phase phase);
    /// Whether the current request is the last one that may be read.
    bool is_closing() const;
    bool is_finished() const;
    /// Returns when the connection began to wait for input, or nothing if it is not waiting or is already closing.
    std::optional<Time> waiting_since() const;

    /// Ends the current wait if it has timed out.
    void enforce_timeouts(const Limits& limits, Time now);
    /// Closes the connection once it has answered the request in progress, or at once if it is idle.
    void close_after_request();
    /// Closes the connection without waiting for the rest of the request in progress.
    void stop_receiving();

private:
    Socket& socket_;
    mutable std::mutex mutex_;
    Phase phase_ = Phase::Idle;
    Time since_ = std::chrono::steady_clock::now();
    bool is_closing_ = false;
};

}  // namespace orrery::http
