#include "tools/server/http/connection.h"

#include <sys/socket.h>

namespace orrery::http {

void Connection::enter(Phase phase) {
    const std::lock_guard lock(mutex_);
    phase_ = phase;
    since_ = std::chrono::steady_clock::now();
    if (phase == Phase::Finished) shutdown(socket_.number(), SHUT_RDWR);
    if (phase == Phase::Idle && is_closing_) shutdown(socket_.number(), SHUT_RD);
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

void Connection::enforce(const Limits& limits, Time now) {
    const std::lock_guard lock(mutex_);
    const auto allowed = phase_ == Phase::Idle ? limits.idle_time : limits.transfer_time;
    if (phase_ == Phase::Handling || now - since_ < allowed) return;
    // A client whose request has stalled gets a little longer to take its refusal.
    const bool may_answer = phase_ != Phase::Sending && now - since_ < 2 * allowed;
    is_closing_ = true;
    shutdown(socket_.number(), may_answer ? SHUT_RD : SHUT_RDWR);
}

void Connection::close_soon() {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
    if (phase_ == Phase::Idle) shutdown(socket_.number(), SHUT_RD);
}

void Connection::stop_receiving() {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
    shutdown(socket_.number(), SHUT_RD);
}

}  // namespace orrery::http
