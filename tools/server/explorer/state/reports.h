#pragma once

#include <deque>
#include <mutex>
#include <string>
#include <string_view>

namespace orrery::explorer {

/// Holds the advisor's reports until a frame loads them. A frame cannot sign its request, so each report has a secret
/// name that works once. Safe to share between threads.
class Reports {
public:
    /// Returns the name. Only the last few reports are kept.
    std::string add(std::string page);
    /// Throws Error{NotFound} if there is no such report, or if it has been taken.
    std::string take(std::string_view name);

private:
    struct Report {
        std::string name;
        std::string page;
    };

    std::mutex mutex_;
    std::deque<Report> reports_;
};

}  // namespace orrery::explorer
