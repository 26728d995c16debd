#pragma once

// Makes sense of the recorded requests, when a page asks for them.

#include <deque>
#include <memory>
#include <mutex>

#include "tools/server/explorer/state/recorder.h"
#include "tools/server/explorer/state/rewrites.h"
#include "tools/server/rest/service/container_cache.h"

namespace orrery::explorer {

/// A request of an application. All of its text is UTF-8.
struct Exchange {
    std::uint64_t number = 0;
    std::chrono::system_clock::time_point time{};
    std::chrono::nanoseconds duration{};
    int status = 0;
    double charge = 0;
    std::string error{};  ///< Empty unless it failed.

    std::string operation{};  ///< Such as "query", "read" or "procedure", or else the method.
    std::string path{};
    std::string database{};
    std::string container{};
    std::string id{};  ///< Of the item or the stored procedure.
    PartitionKey key{};
    std::string route{};
    std::string partitions{};  ///< Those read and their total, such as "1/5".

    std::string query{};  ///< As the application wrote it.
    Parameters parameters{};
    /// Tells apart the requests that an SDK makes for one run of a query. It is empty for a page after the first.
    std::string part{};
};

/// Safe to share between threads.
class Traffic {
public:
    using Exchanges = std::vector<std::shared_ptr<const Exchange>>;

    /// Both are borrowed.
    Traffic(Recorder& recorder, rest::ContainerCache& containers) : recorder_(recorder), containers_(containers) {}

    /// Those that are still kept and that came after the one with this number, oldest first.
    Exchanges after(std::uint64_t number);

private:
    Exchange decode(const Recorded& recorded);
    void decode_query(const Recorded& recorded, Exchange& exchange);

    Recorder& recorder_;
    rest::ContainerCache& containers_;
    std::mutex mutex_;
    std::deque<std::shared_ptr<const Exchange>> decoded_;
    Rewrites rewrites_;
};

}  // namespace orrery::explorer
