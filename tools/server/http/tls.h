#pragma once

#include <memory>

#include "tools/server/http/certificate.h"
#include "tools/server/http/socket.h"

struct ssl_ctx_st;

namespace orrery::http {

constexpr bool starts_handshake(char first_byte) {
    return first_byte == 0x16;
}

/// The server's side of TLS 1.2 and later. Safe to share between threads.
class TlsContext {
public:
    /// Throws Error{BadRequest} unless the certificate and its key are sound and belong together.
    explicit TlsContext(const Certificate& certificate);

    /// Shakes hands; null if that fails. The stream borrows `socket`, and writing to it may raise SIGPIPE.
    std::unique_ptr<Stream> accept(const Descriptor& socket) const;

private:
    std::shared_ptr<ssl_ctx_st> context_;
};

}  // namespace orrery::http
