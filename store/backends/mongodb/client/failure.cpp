#include "store/backends/mongodb/client/failure.h"

#include <algorithm>
#include <thread>

#include "core/json/checks.h"
#include "core/support/random.h"
#include "store/backends/mongodb/client/driver.h"

namespace orrery::store::mongodb {
namespace {

using namespace std::chrono_literals;
using Kind = Failure::Kind;

/// The errors that a server returns during a failover, a chunk migration or a write conflict.
constexpr std::int64_t transient_codes[] = {
    6,      // HostUnreachable
    7,      // HostNotFound
    24,     // LockTimeout
    43,     // CursorNotFound
    64,     // WriteConcernTimeout
    89,     // NetworkTimeout
    91,     // ShutdownInProgress
    112,    // WriteConflict
    117,    // ConflictingOperationInProgress
    133,    // FailedToSatisfyReadPreference
    134,    // ReadConcernMajorityNotAvailableYet
    175,    // QueryPlanKilled
    189,    // PrimarySteppedDown
    202,    // NetworkInterfaceExceededTimeLimit
    237,    // CursorKilled
    246,    // SnapshotUnavailable
    262,    // ExceededTimeLimit
    384,    // ConnectionError
    9001,   // SocketException
    10107,  // NotWritablePrimary
    11600,  // InterruptedAtShutdown
    11601,  // Interrupted
    11602,  // InterruptedDueToReplStateChange
    13388,  // StaleConfig
    13435,  // NotPrimaryNoSecondaryOk
    13436,  // NotPrimaryOrSecondary
};

Error error_for(std::int64_t code, std::string_view message, Kind kind) {
    const std::string text = fmt::format("the cluster failed: {}", message);
    switch (code) {
        case 13:  // Unauthorized
            return {Status::Forbidden, fmt::format("the cluster does not allow this user that: {}", message)};
        case 239:  // SnapshotTooOld
        case 250:  // StaleChunkHistory
            return {Status::RequestTimeout,
                    "the read has gone on for longer than the cluster keeps a snapshot",
                    {.hint = "read in pages, or raise minSnapshotHistoryWindowInSeconds on the cluster's servers"}};
        case 14031:  // OutOfDiskSpace
            return {Status::InsufficientStorage, text};
        default: return {kind == Kind::Permanent ? Status::InternalServerError : Status::ServiceUnavailable, text};
    }
}

Failure from_server(std::int64_t code, std::string_view message, Field reply) {
    const bool passes = std::ranges::count(transient_codes, code) > 0 || has_label(reply, "TransientTransactionError");
    const Kind kind = passes ? Kind::Transient : Kind::Permanent;
    return {error_for(code, message, kind), kind, Code{code}};
}

}  // namespace

Failure Failure::of_call(const bson_error_t& error, Field reply) {
    const std::string_view message = error.message;
    if (error.domain == MONGOC_ERROR_STREAM || error.domain == MONGOC_ERROR_SERVER_SELECTION) {
        return {{Status::ServiceUnavailable, fmt::format("the cluster cannot be reached: {}", message)},
                Kind::Transient};
    }
    if (error.domain == MONGOC_ERROR_CLIENT && error.code == MONGOC_ERROR_CLIENT_AUTHENTICATE) {
        return {{Status::Unauthorized, fmt::format("the cluster does not accept the user or password: {}", message)},
                Kind::Permanent};
    }
    const bool is_from_server = error.domain == MONGOC_ERROR_SERVER || error.domain == MONGOC_ERROR_WRITE_CONCERN;
    return from_server(is_from_server ? error.code : 0, message, reply);
}

std::optional<Failure> Failure::of_write(Field reply) {
    for (const Field error : {reply["writeErrors"]["0"], reply["writeConcernError"]}) {
        if (error.exists()) return from_server(error["code"].integer(), error["errmsg"].text(), reply);
    }
    return std::nullopt;
}

bool has_label(Field reply, std::string_view label) {
    return std::ranges::any_of(reply["errorLabels"].elements(), [&](Field each) { return each.text() == label; });
}

bool Backoff::wait() {
    const auto now = std::chrono::steady_clock::now();
    if (!first_wait_) first_wait_ = now;
    const auto waited = std::chrono::duration_cast<std::chrono::microseconds>(now - *first_wait_);
    if (waited >= limit_) return false;
    const auto longest = std::clamp<std::chrono::microseconds>(waited / 4, 4ms, 100ms);
    std::this_thread::sleep_for(longest * static_cast<int>(1 + support::random_bits() % 100) / 100);
    return true;
}

}  // namespace orrery::store::mongodb
