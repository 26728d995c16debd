#pragma once

// Blocking TCP sockets.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace orrery::http {

/// Owns a file descriptor, or none.
class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    ~Descriptor();

    int number() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }

private:
    int number_;
};

/// The bytes of a connection, encrypted or not.
class Stream {
public:
    virtual ~Stream() = default;
    /// Waits for at least one byte. Returns 0 once no more can come, for whatever reason.
    virtual std::size_t read(std::span<char> room) = 0;
    /// False if not all of it could be sent.
    virtual bool write(std::string_view bytes) = 0;
};

class PlainStream final : public Stream {
public:
    explicit PlainStream(const Descriptor& socket) : socket_(socket.number()) {}

    std::size_t read(std::span<char> room) override;
    bool write(std::string_view bytes) override;
    /// Waits for the next byte, and leaves it to be read. 0 if none comes.
    char peek() const;

private:
    int socket_;
};

struct Listener {
    /// Throws Error{BadRequest} for an unknown address, and Error{ServiceUnavailable} if it cannot be listened on.
    static Listener open(const std::string& address, std::uint16_t port);

    /// Does not wait. Gives no descriptor if nobody is there, or the process has none left.
    Descriptor accept() const;

    Descriptor socket;
    std::string host;  ///< In numbers, as a URL has it.
    std::uint16_t port;
    bool is_loopback;
};

}  // namespace orrery::http
