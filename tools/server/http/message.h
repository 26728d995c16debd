#pragma once

// HTTP requests and responses as plain values.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace orrery::http {

/// Ignores the case of ASCII letters only, which suits header names and values such as `True`.
bool equal_ignoring_case(std::string_view left, std::string_view right);

struct Header {
    std::string name;
    std::string value;
};

/// Headers in the order in which they were added. Names are compared without regard to case.
class Headers {
public:
    /// Returns the value of the first header with this name. The view is valid until the headers change.
    std::optional<std::string_view> find(std::string_view name) const;
    /// Works like `find`, but returns an empty value if the header is absent.
    std::string_view operator[](std::string_view name) const { return find(name).value_or(std::string_view()); }

    void add(std::string_view name, std::string_view value);
    /// Replaces the value of the first header with this name, or adds the header if there is none.
    void set(std::string_view name, std::string_view value);
    void clear() { size_ = 0; }

    const Header* begin() const { return slots_.data(); }
    const Header* end() const { return slots_.data() + size_; }

private:
    /// The slots past `size_` are unused. They keep their memory for the next request on the connection.
    std::vector<Header> slots_;
    std::size_t size_ = 0;
};

struct Request {
    std::string method{};
    std::string target{};  ///< This is the path and any query string, still percent-encoded.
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

/// Makes a response with the body `{"code": "NotFound", "message": ...}`. The message may hold any bytes.
Response error_response(int status, std::string_view message);

}  // namespace orrery::http
