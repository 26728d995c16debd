#include "tools/server/scripting/channel.h"

#include <cerrno>
#include <cstring>

#include <poll.h>
#include <sys/socket.h>

namespace orrery::scripting {
namespace {

struct [[gnu::packed]] Header {
    Message::Kind kind;
    std::uint32_t size;
};

bool wait_for_input(int socket, Deadline deadline) {
    for (pollfd input{.fd = socket, .events = POLLIN};;) {
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Deadline::clock::now());
        if (left.count() <= 0) return false;
        if (::poll(&input, 1, static_cast<int>(left.count())) > 0) return true;
    }
}

}  // namespace

void Channel::send(Message::Kind kind, std::string_view text) const {
    const Header header{kind, static_cast<std::uint32_t>(text.size())};
    std::string frame(reinterpret_cast<const char*>(&header), sizeof header);
    frame += text;
    for (std::string_view rest = frame; !rest.empty();) {
        const ssize_t sent = ::send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) return;
        if (sent > 0) rest.remove_prefix(static_cast<std::size_t>(sent));
    }
}

std::optional<Message> Channel::receive(std::optional<Deadline> deadline) {
    Header header{};
    if (!fill(sizeof header, deadline)) return std::nullopt;
    std::memcpy(&header, received_.data(), sizeof header);
    const std::size_t end = sizeof header + header.size;
    if (!fill(end, deadline)) return std::nullopt;
    Message message{header.kind, received_.substr(sizeof header, header.size)};
    received_.erase(0, end).shrink_to_fit();
    return message;
}

bool Channel::fill(std::size_t size, std::optional<Deadline> deadline) {
    while (received_.size() < size) {
        if (deadline && !wait_for_input(socket_, *deadline)) return false;
        char buffer[1 << 16];
        const ssize_t count = ::recv(socket_, buffer, sizeof buffer, 0);
        if (count == 0 || (count < 0 && errno != EINTR)) return false;
        if (count > 0) received_.append(buffer, static_cast<std::size_t>(count));
    }
    return true;
}

}  // namespace orrery::scripting
