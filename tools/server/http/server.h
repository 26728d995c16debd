#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "tools/server/http/certificate.h"
#include "tools/server/http/message.h"

namespace orrery::http {

/// Called on the connection's own thread, so it may take its time. What it throws becomes a 500.
using Handler = std::function<Response(const Request&)>;

struct Limits {
    std::size_t header_size = std::size_t{64} << 10;  ///< Beyond it, 431.
    std::size_t body_size = std::size_t{4} << 20;     ///< Beyond it, 413.
    /// One more takes the place of the connection that has waited longest for its client, or else gets 503.
    std::size_t connections = 1000;
    /// For a request to arrive once it has begun, which ends in 408, and for a response to be taken.
    std::chrono::milliseconds transfer_time = std::chrono::seconds(10);
    /// Between requests.
    std::chrono::milliseconds idle_time = std::chrono::minutes(5);
};

struct ServerOptions {
    std::string address = "127.0.0.1";  ///< IPv4, IPv6 or a host name.
    std::uint16_t port = 0;             ///< 0 picks a free one.
    std::optional<Certificate> tls{};   ///< Unset, plain HTTP.
    Limits limits{};
    /// Whether SIGTERM and SIGINT call `stop`, for as long as the server exists. For one server at a time.
    bool stop_on_signals = true;
};

/// An HTTP/1.1 server with a thread for each connection.
class Server {
public:
    /// Listens at once, and answers once `run` is called. Throws an Error that names the cause if it cannot.
    explicit Server(const ServerOptions& options);
    ~Server();

    std::uint16_t port() const;
    /// Such as "https://127.0.0.1:8081", without a final slash.
    std::string url() const;
    /// Whether only this machine can connect.
    bool is_loopback() const;

    /// Serves until `stop`, then answers the requests that have arrived, and returns. A client that is still sending
    /// or receiving gets a second to finish. Call it once.
    void run(const Handler& handler);
    /// Safe to call from any thread, and before `run`.
    void stop();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace orrery::http
