#include "tools/server/http/tls.h"

#include <openssl/pem.h>
#include <openssl/ssl.h>

#include "tools/server/http/openssl.h"

namespace orrery::http {
namespace {

constexpr std::string_view starting = "start TLS";

class TlsStream final : public Stream {
public:
    explicit TlsStream(SSL_CTX* context) : session_(own(SSL_new(context), SSL_free, starting)) {}
    ~TlsStream() override { SSL_shutdown(session_.get()); }

    bool shake_hands(const Descriptor& socket) {
        return SSL_set_fd(session_.get(), socket.number()) == 1 && SSL_accept(session_.get()) == 1;
    }

    std::size_t read(std::span<char> room) override {
        std::size_t size = 0;
        return SSL_read_ex(session_.get(), room.data(), room.size(), &size) == 1 ? size : 0;
    }

    bool write(std::string_view bytes) override {
        std::size_t size = 0;
        return SSL_write_ex(session_.get(), bytes.data(), bytes.size(), &size) == 1;
    }

private:
    std::unique_ptr<SSL, decltype(&SSL_free)> session_;
};

auto open_text(const std::string& text) {
    return own(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free, starting);
}

void use_chain(SSL_CTX* context, const std::string& chain) {
    const auto in = open_text(chain);
    const auto read_next = [&] { return PEM_read_bio_X509(in.get(), nullptr, nullptr, nullptr); };
    const auto first = own(read_next(), X509_free, "read the certificate as PEM");
    checked(SSL_CTX_use_certificate(context, first.get()), "use the certificate");
    while (X509* next = read_next()) {
        checked(SSL_CTX_add1_chain_cert(context, own(next, X509_free, starting).get()), "use the certificate's chain");
    }
    ERR_clear_error();
}

void use_key(SSL_CTX* context, const std::string& private_key) {
    // By default OpenSSL would ask for a password on the terminal.
    const auto no_password = [](char*, int, int, void*) { return -1; };
    const auto key = own(PEM_read_bio_PrivateKey(open_text(private_key).get(), nullptr, no_password, nullptr),
                         EVP_PKEY_free, "read the private key as PEM without a password");
    checked(SSL_CTX_use_PrivateKey(context, key.get()) == 1 && SSL_CTX_check_private_key(context) == 1,
            "use the private key with the certificate");
}

}  // namespace

TlsContext::TlsContext(const Certificate& certificate)
    : context_(own(SSL_CTX_new(TLS_server_method()), SSL_CTX_free, starting)) {
    SSL_CTX_set_min_proto_version(context_.get(), TLS1_2_VERSION);
    SSL_CTX_set_read_ahead(context_.get(), 1);
    // HTTP tells a whole request from a cut one itself, and a stalled client can then still be sent its 408.
    SSL_CTX_set_options(context_.get(), SSL_OP_IGNORE_UNEXPECTED_EOF);
    use_chain(context_.get(), certificate.chain);
    use_key(context_.get(), certificate.private_key);
}

std::unique_ptr<Stream> TlsContext::accept(const Descriptor& socket) const {
    auto stream = std::make_unique<TlsStream>(context_.get());
    if (!stream->shake_hands(socket)) return nullptr;
    return stream;
}

}  // namespace orrery::http
