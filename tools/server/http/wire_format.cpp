#include "tools/server/http/wire_format.h"

#include <algorithm>

#include <boost/beast/http/status.hpp>

namespace orrery::http {
namespace {

/// Replaces control characters with spaces, so that a line break in a user's text cannot inject a header.
void append_on_one_line(std::string_view text, std::string& out) {
    out += text;
    std::replace_if(
        out.end() - static_cast<std::ptrdiff_t>(text.size()), out.end(),
        [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
}

void append_header(std::string_view name, std::string_view value, std::string& out) {
    append_on_one_line(name, out);
    out += ": ";
    append_on_one_line(value, out);
    out += "\r\n";
}

}  // namespace

std::string_view reason_phrase(int status) {
    if (status == 413) return "Request Entity Too Large";
    if (status == 499) return "Cancelled";
    return boost::beast::http::obsolete_reason(static_cast<boost::beast::http::status>(status));
}

void append_response(const Response& response, Framing framing, std::string& out) {
    out.append("HTTP/1.1 ").append(std::to_string(response.status)).append(" ");
    out.append(reason_phrase(response.status)).append("\r\n");
    for (const Header& header : response.headers) append_header(header.name, header.value, out);
    out += framing.keep_alive ? "Connection: keep-alive\r\n" : "Connection: close\r\n";

    const bool may_have_body = response.status != 204 && response.status != 304;
    if (may_have_body) {
        if (!response.body.empty() && !response.headers.find("Content-Type")) {
            out += "Content-Type: application/json\r\n";
        }
        append_header("Content-Length", std::to_string(response.body.size()), out);
    }
    out += "\r\n";
    if (may_have_body && !framing.head_only) out += response.body;
}

}  // namespace orrery::http
