#pragma once

// Work that several requests of the page refer to: one feeds it, one does it, and others watch or cancel it.

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>

#include "core/support/spill_file.h"
#include "orrery/bulk.h"

namespace orrery::explorer {

/// Safe to share between threads.
class Job {
public:
    void cancel() { stop_.request_stop(); }
    std::stop_token stop_token() const { return stop_.get_token(); }
    /// Throws Error{Cancelled} once the job has been cancelled.
    void check_cancelled() const;

    /// The bytes that have been uploaded for it.
    support::SpillFile& upload();

    LoadProgress progress();
    void set_progress(const LoadProgress& progress);

private:
    std::stop_source stop_;
    std::mutex mutex_;
    std::unique_ptr<support::SpillFile> upload_;
    LoadProgress progress_;
};

/// The page names its jobs, so a cancellation may arrive before the work. Safe to share between threads.
class Jobs {
public:
    /// Makes the job if it is new. Throws Error{TooManyRequests} if there are too many.
    std::shared_ptr<Job> open(const std::string& name);
    /// Forgets the jobs that are not running and that no request has named for a while, with their uploads.
    void sweep();

    /// Holds a job while it runs, and then forgets it.
    class Running {
    public:
        Running(Jobs& jobs, std::string name) : jobs_(jobs), name_(std::move(name)), job_(jobs.open(name_)) {}
        Running(const Running&) = delete;
        Running& operator=(const Running&) = delete;
        ~Running();

        Job* operator->() const { return job_.get(); }

    private:
        Jobs& jobs_;
        std::string name_;
        std::shared_ptr<Job> job_;
    };

private:
    struct Entry {
        std::shared_ptr<Job> job = std::make_shared<Job>();
        std::chrono::steady_clock::time_point last_use{};
    };

    std::mutex mutex_;
    std::map<std::string, Entry> jobs_;
};

}  // namespace orrery::explorer
