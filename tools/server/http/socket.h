#pragma once

// Blocking TCP sockets, with or without TLS.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "tools/server/http/server.h"

namespace orrery::http {

/// The server's end of a connection. One thread uses it, but any thread may call `shut_down`.
class Socket {
public:
    enum class Direction : std::uint8_t { Receive, Send, Both };

    virtual ~Socket() = default;

    /// Waits for at least one byte. Returns 0 if the input has ended or failed.
    virtual std::size_t read(std::span<char> buffer) = 0;
    /// Returns false if not all of the bytes could be sent.
    virtual bool write(std::string_view bytes) = 0;
    /// Ends any read or write that is blocked in this direction.
    virtual void shut_down(Direction direction) = 0;
};

/// A socket that a Listener has accepted, and that must not outlive it. It is unencrypted until `start_tls`.
class TcpSocket : public Socket {
public:
    /// Waits for the client's first byte without consuming it, and tells whether it begins a TLS handshake.
    virtual bool client_offers_tls() = 0;
    /// Performs the handshake with the listener's certificate. Returns false if it fails.
    virtual bool start_tls() = 0;
    /// Sends TLS's closing alert, and does not wait for the client's.
    virtual void end_tls() = 0;
};

/// A listening socket. One thread uses it, but any thread may call `stop`.
class Listener {
public:
    struct Accepted {
        std::unique_ptr<TcpSocket> socket{};  ///< It is null if no client was accepted.
        bool is_out_of_descriptors = false;   ///< A client is waiting, but the process cannot open another socket.
    };

    /// Throws Error{BadRequest} for an unknown address or an unusable certificate, and Error{ServiceUnavailable} if the
    /// port cannot be bound.
    explicit Listener(const ServerOptions& options);
    ~Listener();

    std::uint16_t port() const;
    /// The numeric address and the port, as a URL has them.
    std::string authority() const;
    bool is_loopback() const;

    /// Waits until a client arrives, the time-out passes or the listener is stopped.
    Accepted accept(std::optional<std::chrono::milliseconds> timeout);
    void stop();
    /// Whether `stop` was called, or a stop signal arrived.
    bool is_stopped() const;
    /// Frees the port. Sockets that were accepted stay open.
    void close();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace orrery::http
