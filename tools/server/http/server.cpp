// The thread that calls `run` accepts connections, starts a thread for each, and keeps their time limits.

#include "tools/server/http/server.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <list>
#include <system_error>
#include <thread>

#include <fmt/core.h>
#include <poll.h>
#include <sched.h>
#include <sys/eventfd.h>

#include "tools/server/http/session.h"
#include "tools/server/http/tls.h"
#include "tools/server/http/wire_format.h"

namespace orrery::http {
namespace {

/// How often time limits are checked, and the same while waiting for connections to finish.
constexpr std::chrono::milliseconds tick{100};
constexpr std::chrono::milliseconds short_tick{2};
/// Once the server is stopping, the most that it waits for a client.
constexpr std::chrono::milliseconds last_transfer_time{1000};

/// While it lives, SIGTERM and SIGINT set an event. The same signal a second time ends the program.
class StopSignals {
public:
    explicit StopSignals(const Descriptor& event) {
        event_number = event.number();
        struct sigaction action{};
        action.sa_handler = [](int) { eventfd_write(event_number, 1); };
        action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
        sigaction(SIGTERM, &action, &on_terminate_);
        sigaction(SIGINT, &action, &on_interrupt_);
    }
    StopSignals(const StopSignals&) = delete;
    ~StopSignals() {
        sigaction(SIGTERM, &on_terminate_, nullptr);
        sigaction(SIGINT, &on_interrupt_, nullptr);
    }

private:
    static inline std::atomic<int> event_number;
    struct sigaction on_terminate_{};
    struct sigaction on_interrupt_{};
};

void block_broken_pipe_signal() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

/// A request would otherwise take the core from the local client that sent it, which may have more to send.
void stop_preempting_others() {
    const sched_param no_priority{};
    sched_setscheduler(0, SCHED_BATCH, &no_priority);
}

Response refuse_plain_http(const Request&) {
    return error_response(400, "this port serves HTTPS: begin the address with https://");
}

struct Client {
    explicit Client(Descriptor socket) : connection(std::move(socket)) {}

    Connection connection;
    std::jthread thread;
};

}  // namespace

struct Server::State {
    explicit State(const ServerOptions& options)
        : limits(options.limits), tls(options.tls), listener(Listener::open(options.address, options.port)) {
        if (options.stop_on_signals) signals.emplace(stop_event);
    }

    void serve(Connection& connection, const Handler& handler) const {
        block_broken_pipe_signal();
        stop_preempting_others();
        try {
            PlainStream plain(connection.socket());
            if (!tls) {
                run_session(connection, plain, limits, handler);
            } else if (!starts_handshake(plain.peek())) {
                run_session(connection, plain, limits, refuse_plain_http);
            } else {
                connection.enter(Connection::Phase::Receiving);
                if (const auto secure = tls->accept(connection.socket()))
                    run_session(connection, *secure, limits, handler);
            }
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): out of memory, which costs one connection.
        }
        connection.enter(Connection::Phase::Finished);
    }

    void accept(const Handler& handler) {
        Descriptor socket = listener->accept();
        if (!socket) {
            if (errno == EMFILE) close_longest_waiting();
            std::this_thread::sleep_for(short_tick);
            return sweep();
        }
        if (clients.size() >= limits.connections) sweep();
        if (clients.size() >= limits.connections && !close_longest_waiting()) return turn_away(socket);
        Client& client = clients.emplace_back(std::move(socket));
        try {
            client.thread = std::jthread([this, &client, &handler] { serve(client.connection, handler); });
        } catch (const std::system_error&) {
            turn_away(client.connection.socket());
            clients.pop_back();
        }
    }

    bool close_longest_waiting() {
        Connection* longest = nullptr;
        auto earliest = Connection::Time::max();
        for (Client& client : clients) {
            if (const auto since = client.connection.waiting_since(); since && *since < earliest) {
                earliest = *since;
                longest = &client.connection;
            }
        }
        if (longest != nullptr) longest->stop_receiving();
        return longest != nullptr;
    }

    /// Over TLS a message would need a handshake, which this thread cannot wait for.
    void turn_away(const Descriptor& socket) const {
        if (tls) return;
        std::string bytes;
        append_response(error_response(503, fmt::format("all {} connections are busy", clients.size())), {}, bytes);
        PlainStream(socket).write(bytes);
    }

    void sweep(std::chrono::milliseconds longest_transfer = std::chrono::milliseconds::max()) {
        last_sweep = std::chrono::steady_clock::now();
        clients.remove_if([](const Client& client) { return client.connection.is_finished(); });
        Limits in_force = limits;
        in_force.transfer_time = std::min(limits.transfer_time, longest_transfer);
        for (Client& client : clients) client.connection.enforce(in_force, last_sweep);
    }

    void finish() {
        for (Client& client : clients) client.connection.close_soon();
        listener.reset();
        for (sweep(); !clients.empty(); sweep(last_transfer_time)) std::this_thread::sleep_for(short_tick);
    }

    const Limits limits;
    const std::optional<TlsContext> tls;
    std::optional<Listener> listener;
    const std::uint16_t port = listener->port;
    const std::string url = fmt::format("{}://{}:{}", tls ? "https" : "http", listener->host, port);
    const bool is_loopback = listener->is_loopback;
    const Descriptor stop_event{eventfd(0, EFD_CLOEXEC)};
    std::optional<StopSignals> signals;
    std::list<Client> clients;
    Connection::Time last_sweep;
};

Server::Server(const ServerOptions& options) : state_(std::make_unique<State>(options)) {}

Server::~Server() = default;

std::uint16_t Server::port() const {
    return state_->port;
}

std::string Server::url() const {
    return state_->url;
}

bool Server::is_loopback() const {
    return state_->is_loopback;
}

void Server::run(const Handler& handler) {
    std::array<pollfd, 2> events{{{state_->stop_event.number(), POLLIN}, {state_->listener->socket.number(), POLLIN}}};
    const auto& [stop, arrival] = events;
    while (stop.revents == 0) {
        poll(events.data(), events.size(), state_->clients.empty() ? -1 : static_cast<int>(tick.count()));
        if (arrival.revents != 0) state_->accept(handler);
        if (std::chrono::steady_clock::now() - state_->last_sweep >= tick) state_->sweep();
    }
    state_->finish();
}

void Server::stop() {
    eventfd_write(state_->stop_event.number(), 1);
}

}  // namespace orrery::http
