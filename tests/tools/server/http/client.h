#pragma once

#include <csignal>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <sys/socket.h>
#include <unistd.h>

namespace orrery::testing {

struct Reply {
    bool has(std::string_view text) const { return (head + body).find(text) != std::string::npos; }

    int status = 0;  ///< 0 if the server closed the connection instead.
    std::string head{};
    std::string body{};
};

/// A connection to a port of this machine, which sends whatever bytes it is given. Throws if the server is silent for
/// too long.
class Client {
public:
    explicit Client(std::uint16_t port) : socket_(new int(::socket(AF_INET, SOCK_STREAM, 0))) {
        std::signal(SIGPIPE, SIG_IGN);
        const timeval patience{.tv_sec = 20};
        const int on = 1;
        setsockopt(*socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
        setsockopt(*socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
        const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
        if (connect(*socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
            throw std::runtime_error("cannot connect");
        }
    }

    /// False unless the server proves to be `host`, with `trusted` as the only trusted certificate.
    bool start_tls(const std::string& trusted, const char* host = "localhost") {
        const std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
        const std::shared_ptr<BIO> text(BIO_new_mem_buf(trusted.c_str(), -1), BIO_free);
        const std::shared_ptr<X509> root(PEM_read_bio_X509(text.get(), nullptr, nullptr, nullptr), X509_free);
        X509_STORE_add_cert(SSL_CTX_get_cert_store(context.get()), root.get());
        SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
        tls_.reset(SSL_new(context.get()), SSL_free);
        SSL_set1_host(tls_.get(), host);
        SSL_set_fd(tls_.get(), *socket_);
        return SSL_connect(tls_.get()) == 1;
    }

    void send(std::string_view bytes) {
        if (tls_) {
            SSL_write(tls_.get(), bytes.data(), static_cast<int>(bytes.size()));
        } else {
            ::send(*socket_, bytes.data(), bytes.size(), 0);
        }
    }

    void finish_sending() { shutdown(*socket_, SHUT_WR); }

    Reply receive(bool head_only = false) {
        constexpr std::string_view blank_line = "\r\n\r\n";
        constexpr std::string_view length_name = "Content-Length: ";
        while (input_.find(blank_line) == std::string::npos) {
            if (!read_more()) return {};
        }
        const std::string head = take(input_.find(blank_line) + blank_line.size());
        const std::size_t at = head_only ? std::string::npos : head.find(length_name);
        const std::size_t length = at == std::string::npos ? 0 : std::stoul(head.substr(at + length_name.size()));
        while (input_.size() < length) {
            if (!read_more()) return {};
        }
        return {std::stoi(head.substr(head.find(' '))), head, take(length)};
    }

    Reply exchange(std::string_view request) {
        send(request);
        return receive();
    }

    bool is_closed() { return input_.empty() && !read_more(); }

private:
    struct Close {
        void operator()(const int* socket) const {
            close(*socket);
            delete socket;
        }
    };

    bool read_more() {
        char room[1 << 16];
        errno = 0;
        const ssize_t size = tls_ ? SSL_read(tls_.get(), room, sizeof room) : recv(*socket_, room, sizeof room, 0);
        if (size > 0) input_.append(room, static_cast<std::size_t>(size));
        if (size <= 0 && errno == EAGAIN) throw std::runtime_error("the server is silent");
        return size > 0 || errno == EINTR;
    }

    std::string take(std::size_t size) {
        std::string taken = input_.substr(0, size);
        input_.erase(0, size);
        return taken;
    }

    std::unique_ptr<int, Close> socket_;
    std::shared_ptr<SSL> tls_;
    std::string input_;
};

}  // namespace orrery::testing
