#include "tools/server/http/socket.h"

#include <array>
#include <cerrno>
#include <memory>
#include <system_error>

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include "orrery/error.h"

namespace orrery::http {
namespace {

void turn_on(const Descriptor& socket, int level, int option) {
    const int on = 1;
    setsockopt(socket.number(), level, option, &on, sizeof on);
}

Listener describe(Descriptor socket) {
    sockaddr_storage storage{};
    socklen_t size = sizeof storage;
    auto* address = reinterpret_cast<sockaddr*>(&storage);
    getsockname(socket.number(), address, &size);
    std::array<char, NI_MAXHOST> host_text{};
    std::array<char, NI_MAXSERV> port{};
    getnameinfo(address, size, host_text.data(), host_text.size(), port.data(), port.size(),
                NI_NUMERICHOST | NI_NUMERICSERV);
    const std::string host = host_text.data();
    return {.socket = std::move(socket),
            .host = storage.ss_family == AF_INET6 ? '[' + host + ']' : host,
            .port = static_cast<std::uint16_t>(std::stoi(port.data())),
            .is_loopback = host.starts_with("127.") || host == "::1"};
}

}  // namespace

Descriptor::~Descriptor() {
    if (*this) close(number_);
}

std::size_t PlainStream::read(std::span<char> room) {
    const ssize_t size = TEMP_FAILURE_RETRY(recv(socket_, room.data(), room.size(), 0));
    return size < 0 ? 0 : static_cast<std::size_t>(size);
}

bool PlainStream::write(std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t sent = TEMP_FAILURE_RETRY(send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL));
        if (sent < 0) return false;
        bytes.remove_prefix(static_cast<std::size_t>(sent));
    }
    return true;
}

char PlainStream::peek() const {
    char byte = 0;
    TEMP_FAILURE_RETRY(recv(socket_, &byte, 1, MSG_PEEK));
    return byte;
}

Listener Listener::open(const std::string& address, std::uint16_t port) {
    const addrinfo hints{.ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (const int failure = getaddrinfo(address.c_str(), std::to_string(port).c_str(), &hints, &found)) {
        throw Error(Status::BadRequest, fmt::format("cannot listen on '{}': {}", address, gai_strerror(failure)));
    }
    const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);

    Descriptor socket(::socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (socket) turn_on(socket, SOL_SOCKET, SO_REUSEADDR);
    if (!socket || bind(socket.number(), found->ai_addr, found->ai_addrlen) != 0 ||
        listen(socket.number(), SOMAXCONN) != 0) {
        throw Error(Status::ServiceUnavailable, fmt::format("cannot listen on port {} of {}: {}", port, address,
                                                            std::system_category().message(errno)));
    }
    return describe(std::move(socket));
}

Descriptor Listener::accept() const {
    Descriptor connection(accept4(socket.number(), nullptr, nullptr, SOCK_CLOEXEC));
    if (connection) turn_on(connection, IPPROTO_TCP, TCP_NODELAY);
    return connection;
}

}  // namespace orrery::http
