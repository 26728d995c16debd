#pragma once

// HTTP requests and responses as plain values.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace orrery::http {

/// For ASCII letters, as in the names of headers and in values such as `True`.
bool equal_ignoring_case(std::string_view left, std::string_view right);

struct Header {
    std::string name;
    std::string value;
};

/// Headers in the order in which they were added. Names are compared without regard to case.
class Headers {
public:
    /// The value of the first header of this name, borrowed.
    std::optional<std::string_view> find(std::string_view name) const;
    /// The same, with an empty value for a header that is absent.
    std::string_view operator[](std::string_view name) const { return find(name).value_or(std::string_view()); }

    void add(std::string_view name, std::string_view value);
    /// Like `add`, but takes the place of a header of this name.
    void set(std::string_view name, std::string_view value);
    void clear() { size_ = 0; }

    const Header* begin() const { return slots_.data(); }
    const Header* end() const { return slots_.data() + size_; }

private:
    /// Those past `size_` keep their memory for the next request on the connection.
    std::vector<Header> slots_;
    std::size_t size_ = 0;
};

struct Request {
    std::string method{};  ///< Such as "GET".
    std::string target{};  ///< The path and any query, still percent-encoded.
    Headers headers{};
    std::string body{};
};

/// The server adds Content-Length, Connection and, for a body that has none, a Content-Type of application/json.
/// It sends a control character in a header as a space.
struct Response {
    int status = 200;
    Headers headers{};
    std::string body{};
};

/// A response with the body `{"code": "NotFound", "message": ...}`. The message may hold any bytes.
Response error_response(int status, std::string_view message);

}  // namespace orrery::http
