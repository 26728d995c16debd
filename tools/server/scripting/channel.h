#pragma once

// How a sandbox and its owner talk, over a stream socket. The text of a message is JSON: sandbox/api/protocol.d.ts
// gives the shapes.
//
//   sandbox: Ready
//   owner:   Run      sandbox: Ask   owner: Answer   ...   sandbox: Done
//   owner:   Reset

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace orrery::scripting {

/// The status with which a sandbox exits when a script has passed its limit on memory.
inline constexpr int out_of_memory_status = 3;

using Deadline = std::chrono::steady_clock::time_point;

struct Message {
    enum class Kind : std::uint8_t { Ready, Run, Ask, Answer, Done, Reset };

    Kind kind;
    std::string text;
};

/// One end of the socket, which it borrows.
class Channel {
public:
    explicit Channel(int socket) : socket_(socket) {}

    /// Does nothing if the other end is closed. The next `receive` reports that.
    void send(Message::Kind kind, std::string_view text = {}) const;
    /// Returns nothing if the other end is closed, or the deadline has passed.
    std::optional<Message> receive(std::optional<Deadline> deadline = {});

private:
    /// Receives until `size` bytes are at hand.
    bool fill(std::size_t size, std::optional<Deadline> deadline);

    int socket_;
    std::string received_;
};

}  // namespace orrery::scripting
