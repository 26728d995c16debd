#include "tools/server/explorer/state/recorder.h"

#include <algorithm>

#include "tools/server/harness/request_log.h"

namespace orrery::explorer {
namespace {

/// This leaves room for a query whose parameter is a long vector.
constexpr std::size_t max_recorded_text = std::size_t{64} << 10;
constexpr std::size_t max_spare_capacity = 1024;

/// A slot keeps its memory, so that little is allocated once the ring is full.
void record(std::string_view text, std::string& slot) {
    if (slot == text) return;
    slot = text.size() > max_recorded_text ? std::string_view() : text;
    if (slot.capacity() > max_spare_capacity + 2 * slot.size()) slot.shrink_to_fit();
}

}  // namespace

void Recorder::add(const http::Request& request, const http::Response& response, std::chrono::nanoseconds duration) {
    const auto now = std::chrono::system_clock::now();
    const std::string_view operation = harness::operation_in_headers(request);
    const bool is_query = operation.starts_with("query");
    const auto if_query = [&](const http::Headers& headers, std::string_view name) {
        return is_query ? headers[name] : std::string_view();
    };
    const std::string_view key = request.headers["x-ms-documentdb-partitionkey"];
    const std::string_view charge = response.headers["x-ms-request-charge"];
    const bool keeps_answer = operation == "query plan" || (response.status >= 400 && operation != "batch");

    const std::scoped_lock lock(mutex_);
    Recorded& slot = ring_.size() < max_recorded_requests ? ring_.emplace_back() : ring_[count_ % ring_.size()];
    slot.number = ++count_;
    slot.time = now;
    slot.duration = duration;
    record(request.method, slot.method);
    record(request.target, slot.target);
    slot.operation = operation;
    record(key, slot.key);
    record(is_query ? std::string_view(request.body) : "", slot.body);
    record(if_query(request.headers, "x-ms-documentdb-partitionkeyrangeid"), slot.range);
    if (is_query) slot.range += request.headers["x-ms-start-epk"];
    slot.is_continued = !if_query(request.headers, "x-ms-continuation").empty();
    slot.status = response.status;
    record(charge, slot.charge);
    record(if_query(response.headers, "x-orrery-route"), slot.route);
    record(if_query(response.headers, "x-orrery-partitions"), slot.partitions);
    record(keeps_answer ? std::string_view(response.body) : "", slot.answer);
}

std::vector<Recorded> Recorder::after(std::uint64_t number) {
    std::vector<Recorded> found;
    const std::scoped_lock lock(mutex_);
    for (std::uint64_t i = std::max(number, count_ - ring_.size()); i < count_; ++i)
        found.push_back(ring_[i % ring_.size()]);
    return found;
}

}  // namespace orrery::explorer
