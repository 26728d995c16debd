#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "tools/server/http/server.h"

namespace orrery::http {

/// Thrown for a request that cannot be read. The connection is of no use afterwards.
struct Refusal {
    int status;
    std::string message;
};

/// Reads requests from bytes as they arrive. Beast's types stop here.
class RequestParser {
public:
    explicit RequestParser(const Limits& limits);
    ~RequestParser();

    /// Forgets the last request.
    void start();
    /// Returns how many of the bytes it has used; the rest must be offered again with more. Throws Refusal.
    std::size_t parse(std::string_view bytes);

    bool has_headers() const;
    bool is_done() const;
    /// Once it has the headers: whether the client means to send another request.
    bool keep_alive() const;
    const Request& request() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace orrery::http
