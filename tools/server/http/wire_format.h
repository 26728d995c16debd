#pragma once

// Responses as the bytes of HTTP/1.1.

#include <string>
#include <string_view>

#include "tools/server/http/message.h"

namespace orrery::http {

/// As the service words it, such as "Request Entity Too Large".
std::string_view reason_phrase(int status);

struct Framing {
    bool keep_alive = false;
    bool head_only = false;  ///< For an answer to HEAD.
};

void append_response(const Response& response, Framing framing, std::string& out);

}  // namespace orrery::http
