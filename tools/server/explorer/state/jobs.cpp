#include "tools/server/explorer/state/jobs.h"

#include "core/json/checks.h"

namespace orrery::explorer {
namespace {

constexpr std::size_t max_jobs = 1000;
constexpr std::chrono::minutes max_idle_time{2};

}  // namespace

void Job::check_cancelled() const {
    if (stop_.stop_requested()) fail(Status::Cancelled, "it was cancelled");
}

support::SpillFile& Job::upload() {
    const std::scoped_lock lock(mutex_);
    if (!upload_) upload_ = std::make_unique<support::SpillFile>();
    return *upload_;
}

LoadProgress Job::progress() {
    const std::scoped_lock lock(mutex_);
    return progress_;
}

void Job::set_progress(const LoadProgress& progress) {
    const std::scoped_lock lock(mutex_);
    progress_ = progress;
}

std::shared_ptr<Job> Jobs::open(const std::string& name) {
    sweep();
    const std::scoped_lock lock(mutex_);
    if (jobs_.size() >= max_jobs && !jobs_.contains(name))
        fail(Status::TooManyRequests, "the explorer has {} unfinished jobs: try again in a few minutes", max_jobs);
    Entry& entry = jobs_[name];
    entry.last_use = std::chrono::steady_clock::now();
    return entry.job;
}

void Jobs::sweep() {
    const auto oldest = std::chrono::steady_clock::now() - max_idle_time;
    const std::scoped_lock lock(mutex_);
    std::erase_if(jobs_,
                  [&](const auto& each) { return each.second.last_use < oldest && each.second.job.use_count() == 1; });
}

Jobs::Running::~Running() {
    const std::scoped_lock lock(jobs_.mutex_);
    jobs_.jobs_.erase(name_);
}

}  // namespace orrery::explorer
