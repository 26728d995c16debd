#include "tools/server/http/wire_format.h"

#include <algorithm>

namespace orrery::http {
namespace {

/// A line break in a user's text would otherwise start a header of the user's choosing.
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
    switch (status) {
        case 200: return "OK";
        case 201: return "Created";
        case 204: return "No Content";
        case 207: return "Multi-Status";
        case 304: return "Not Modified";
        case 400: return "Bad Request";
        case 401: return "Unauthorized";
        case 403: return "Forbidden";
        case 404: return "Not Found";
        case 405: return "Method Not Allowed";
        case 408: return "Request Timeout";
        case 409: return "Conflict";
        case 410: return "Gone";
        case 412: return "Precondition Failed";
        case 413: return "Request Entity Too Large";
        case 415: return "Unsupported Media Type";
        case 424: return "Failed Dependency";
        case 429: return "Too Many Requests";
        case 431: return "Request Header Fields Too Large";
        case 499: return "Cancelled";
        case 500: return "Internal Server Error";
        case 501: return "Not Implemented";
        case 503: return "Service Unavailable";
        case 507: return "Insufficient Storage";
        default: return "Unknown";
    }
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
