#include "tools/server/http/session.h"

#include <array>
#include <exception>

#include <sys/socket.h>

#include "tools/server/http/request_parser.h"
#include "tools/server/http/wire_format.h"

namespace orrery::http {
namespace {

using Phase = Connection::Phase;

constexpr std::size_t read_size = std::size_t{16} << 10;
/// An idle connection holds on to no more than this for its responses.
constexpr std::size_t max_kept_output = std::size_t{32} << 10;

Response handle(const Handler& handler, const Request& request) {
    try {
        return handler(request);
    } catch (const std::exception& error) {
        return error_response(500, error.what());
    }
}

class Session {
public:
    Session(Connection& connection, Stream& stream, const Limits& limits)
        : connection_(connection), stream_(stream), parser_(limits) {}

    void run(const Handler& handler) {
        try {
            while (await_request()) {
                receive_request();
                connection_.enter(Phase::Handling);
                const Response response = handle(handler, parser_.request());
                const Framing framing{.keep_alive = parser_.keep_alive() && !connection_.is_closing(),
                                      .head_only = parser_.request().method == "HEAD"};
                if (!send(response, framing) || !framing.keep_alive) return;
            }
        } catch (const Refusal& refusal) {
            if (send(error_response(refusal.status, refusal.message), {})) discard_input();
        }
    }

private:
    bool read_more() {
        const std::size_t size = stream_.read(room_);
        input_.append(room_.data(), size);
        return size > 0;
    }

    /// False if the connection ends first. Empty lines may come before a request.
    bool await_request() {
        parser_.start();
        connection_.enter(Phase::Idle);
        while (input_.erase(0, input_.find_first_not_of("\r\n")).empty()) {
            if (!read_more()) return false;
        }
        return true;
    }

    void receive_request() {
        connection_.enter(Phase::Receiving);
        bool has_invited_body = false;
        for (parse(); !parser_.is_done(); parse()) {
            if (parser_.has_headers() && !std::exchange(has_invited_body, true) &&
                equal_ignoring_case(parser_.request().headers["Expect"], "100-continue")) {
                stream_.write("HTTP/1.1 100 Continue\r\n\r\n");
            }
            if (read_more()) continue;
            if (connection_.is_closing()) throw Refusal{408, "the request did not arrive in time"};
            throw Refusal{400, "the connection ended in the middle of the request"};
        }
    }

    void parse() { input_.erase(0, parser_.parse(input_)); }

    bool send(const Response& response, Framing framing) {
        connection_.enter(Phase::Sending);
        append_response(response, framing, output_);
        const bool sent = stream_.write(output_);
        output_.clear();
        if (output_.capacity() > max_kept_output) output_.shrink_to_fit();
        return sent;
    }

    /// Closing a socket that has unread bytes resets it, and a client that is still sending would miss its refusal.
    void discard_input() {
        shutdown(connection_.socket().number(), SHUT_WR);
        connection_.enter(Phase::Receiving);
        while (!connection_.is_closing() && stream_.read(room_) > 0) continue;
    }

    Connection& connection_;
    Stream& stream_;
    RequestParser parser_;
    std::string input_;
    std::string output_;
    std::array<char, read_size> room_;
};

}  // namespace

void run_session(Connection& connection, Stream& stream, const Limits& limits, const Handler& handler) {
    Session(connection, stream, limits).run(handler);
}

}  // namespace orrery::http
