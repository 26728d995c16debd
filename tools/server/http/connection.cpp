#include "tools/server/http/connection.h"

namespace orrery::http {

using Direction = Socket::Direction;

void Connection::enter(Phase phase) {
    const std::lock_guard lock(mutex_);
    phase_ = phase;
    since_ = std::chrono::steady_clock::now();
    if (phase == Phase::Finished) socket_.shut_down(Direction::Both);
    if (phase == Phase::Idle && is_closing_) socket_.shut_down(Direction::Receive);
}

bool Connection::is_closing() const {
    const std::lock_guard lock(mutex_);
    return is_closing_;
}

bool Connection::is_finished() const {
    const std::lock_guard lock(mutex_);
    return phase_ == Phase::Finished;
}

std::optional<Connection::Time> Connection::waiting_since() const {
    const std::lock_guard lock(mutex_);
    return !is_closing_ && (phase_ == Phase::Idle || phase_ == Phase::Receiving) ? std::optional(since_) : std::nullopt;
}

void Connection::enforce_timeouts(const Limits& limits, Time now) {
    const std::lock_guard lock(mutex_);
    const auto allowed = phase_ == Phase::Idle ? limits.idle_time : limits.transfer_time;
    if (phase_ == Phase::Handling || now - since_ < allowed) return;
    // The sending side stays open for a second period, so that a stalled client can still be sent its 408.
    const bool may_answer = phase_ != Phase::Sending && now - since_ < 2 * allowed;
    is_closing_ = true;
    socket_.shut_down(may_answer ? Direction::Receive : Direction::Both);
}

void Connection::close_after_request() {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
    if (phase_ == Phase::Idle) socket_.shut_down(Direction::Receive);
}

void Connection::stop_receiving() {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
    socket_.shut_down(Direction::Receive);
}

}  // namespace orrery::http
