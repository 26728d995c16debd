#include "tools/server/explorer/state/reports.h"

#include <algorithm>

#include <unistd.h>

#include "core/json/checks.h"
#include "core/partition/effective_key.h"

namespace orrery::explorer {
namespace {

constexpr std::size_t max_reports = 8;

}  // namespace

std::string Reports::add(std::string page) {
    std::string secret(16, '\0');
    if (getentropy(secret.data(), secret.size()) != 0) fail(Status::InternalServerError, "cannot get random bytes");
    const std::scoped_lock lock(mutex_);
    if (reports_.size() == max_reports) reports_.pop_front();
    reports_.push_back({partition::to_hex(secret), std::move(page)});
    return reports_.back().name;
}

std::string Reports::take(std::string_view name) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(reports_, name, &Report::name);
    if (found == reports_.end()) fail(Status::NotFound, "a report can be loaded only once: ask for advice again");
    std::string page = std::move(found->page);
    reports_.erase(found);
    return page;
}

}  // namespace orrery::explorer
