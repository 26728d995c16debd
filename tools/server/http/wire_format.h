#pragma once

// Serializes responses as HTTP/1.1. Beast's serializer takes four times as long, which would add a tenth to the
// processor time of a point read.

#include <string>
#include <string_view>

#include "tools/server/http/message.h"

namespace orrery::http {

/// Returns the phrase as the service words it, such as "Request Entity Too Large".
std::string_view reason_phrase(int status);

struct Framing {
    bool keep_alive = false;
    bool head_only = false;  ///< The body is left out, as in a response to HEAD.
};

void append_response(const Response& response, Framing framing, std::string& out);

}  // namespace orrery::http
