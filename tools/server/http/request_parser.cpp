#include "tools/server/http/request_parser.h"

#include <boost/beast/http/basic_parser.hpp>
#include <fmt/core.h>

namespace orrery::http {
namespace {

namespace beast = boost::beast;
using beast::error_code;
using beast::string_view;

/// Fills in a Request, without the containers and allocations of Beast's own messages.
class Collector final : public beast::http::basic_parser<true> {
public:
    explicit Collector(Request& request) : request_(request) {}

private:
    void on_request_impl(beast::http::verb, string_view method, string_view target, int, error_code&) override {
        request_.method = std::string_view(method);
        request_.target = std::string_view(target);
    }
    void on_field_impl(beast::http::field, string_view name, string_view value, error_code&) override {
        if (!is_header_done()) request_.headers.add(name, value);
    }
    void on_header_impl(error_code& error) override {
        // The end of such a body cannot be told, so it would be taken for the next request.
        if (!chunked() && request_.headers.find("Transfer-Encoding")) error = beast::http::error::bad_transfer_encoding;
    }
    std::size_t on_body_impl(string_view part, error_code&) override {
        request_.body += std::string_view(part);
        return part.size();
    }
    std::size_t on_chunk_body_impl(std::uint64_t, string_view part, error_code& error) override {
        return on_body_impl(part, error);
    }
    void on_response_impl(int, string_view, int, error_code&) override {}
    void on_body_init_impl(const boost::optional<std::uint64_t>&, error_code&) override {}
    void on_chunk_header_impl(std::uint64_t, string_view, error_code&) override {}
    void on_finish_impl(error_code&) override {}

    Request& request_;
};

}  // namespace

struct RequestParser::State {
    Refusal headers_too_large() const {
        return {431, fmt::format("the request's headers have more than {} bytes", limits.header_size)};
    }

    Refusal refusal(const error_code& error) const {
        if (error == beast::http::error::header_limit) return headers_too_large();
        if (error == beast::http::error::body_limit) {
            return {413, fmt::format("the request's body has more than {} bytes", limits.body_size)};
        }
        return {400, "the request is not valid HTTP/1.1: " + error.message()};
    }

    Limits limits;
    Request request{};
    std::optional<Collector> collector{};
    std::size_t header_bytes = 0;
};

RequestParser::RequestParser(const Limits& limits) : state_(std::make_unique<State>()) {
    state_->limits = limits;
}

RequestParser::~RequestParser() = default;

void RequestParser::start() {
    state_->request.headers.clear();
    state_->request.body.clear();
    state_->request.body.shrink_to_fit();
    state_->header_bytes = 0;
    Collector& collector = state_->collector.emplace(state_->request);
    collector.header_limit(static_cast<std::uint32_t>(state_->limits.header_size));
    collector.body_limit(state_->limits.body_size);
}

std::size_t RequestParser::parse(std::string_view bytes) {
    std::size_t used = 0;
    error_code error;
    while (!error && !is_done() && used < bytes.size()) {
        const bool in_headers = !has_headers();
        const std::size_t step =
            state_->collector->put(boost::asio::const_buffer(bytes.data() + used, bytes.size() - used), error);
        used += step;
        if (in_headers) state_->header_bytes += step;
    }
    if (error && error != beast::http::error::need_more) throw state_->refusal(error);
    // Beast's limit holds neither for headers that come in parts nor for the lines around a chunk.
    const std::size_t pending = is_done() ? 0 : bytes.size() - used;
    if (state_->header_bytes + pending > state_->limits.header_size) throw state_->headers_too_large();
    return used;
}

bool RequestParser::has_headers() const {
    return state_->collector->is_header_done();
}

bool RequestParser::is_done() const {
    return state_->collector->is_done();
}

bool RequestParser::keep_alive() const {
    return state_->collector->keep_alive();
}

const Request& RequestParser::request() const {
    return state_->request;
}

}  // namespace orrery::http
