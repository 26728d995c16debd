#pragma once

// Keeps the latest requests of applications. Every request pays for this, so it only copies bytes.

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "tools/server/http/message.h"

namespace orrery::explorer {

inline constexpr std::size_t max_recorded_requests = 1000;

/// Parts of a request and its response, as they were sent. It holds no item and no signature.
struct Recorded {
    std::uint64_t number = 0;  ///< Counts from 1.
    std::chrono::system_clock::time_point time{};
    std::chrono::nanoseconds duration{};

    std::string method{};
    std::string target{};
    std::string_view operation{};  ///< If a header names it.
    std::string key{};
    /// Only a query or a request for its plan has these three. The body is empty if it is too large to keep.
    std::string body{};
    std::string range{};
    bool is_continued = false;

    int status = 0;
    std::string charge{};
    std::string route{};
    std::string partitions{};
    std::string answer{};  ///< The body of an error or of a plan.
};

/// Safe to share between threads.
class Recorder {
public:
    void add(const http::Request& request, const http::Response& response, std::chrono::nanoseconds duration);
    /// The requests that are still kept and that came after the one with this number, oldest first.
    std::vector<Recorded> after(std::uint64_t number);

private:
    std::mutex mutex_;
    std::vector<Recorded> ring_;
    std::uint64_t count_ = 0;
};

}  // namespace orrery::explorer
