#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>

#include "tools/server/http/server.h"
#include "tools/server/http/socket.h"

namespace orrery::http {

/// A client's socket, and what its thread is waiting for. That thread blocks in plain reads and writes, which makes a
/// request cost two system calls. The server's thread ends a wait that has lasted too long by shutting the socket.
class Connection {
public:
    using Time = std::chrono::steady_clock::time_point;
    enum class Phase : std::uint8_t { Idle, Receiving, Handling, Sending, Finished };

    explicit Connection(Descriptor socket) : socket_(std::move(socket)) {}

    const Descriptor& socket() const { return socket_; }
    void enter(Phase phase);
    /// Whether no request after the present one should be read.
    bool is_closing() const;
    bool is_finished() const;
    /// Since when it has waited for a request or the rest of one, if it does and is not closing.
    std::optional<Time> waiting_since() const;

    /// Ends the present wait if it is overdue.
    void enforce(const Limits& limits, Time now);
    /// Makes the connection close once it has answered the request that has begun, if any has.
    void close_soon();
    /// The same, but does not wait for any more of that request.
    void stop_receiving();

private:
    const Descriptor socket_;
    mutable std::mutex mutex_;
    Phase phase_ = Phase::Idle;
    Time since_ = std::chrono::steady_clock::now();
    bool is_closing_ = false;
};

}  // namespace orrery::http
