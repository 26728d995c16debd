#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

namespace orrery::executor {

class SortedRows;

/// Keeps the rest of sorted results from one page to the next, so that reading all pages sorts only once.
///
/// It is only a cache. A token is enough to compute its page again, in any process, and gives the same rows either way.
/// Safe to share between threads.
class CursorCache {
public:
    /// What one result may keep in memory. The rest of it is spilled to disk.
    static constexpr std::size_t max_memory_each = std::size_t{128} << 20;

    struct Cursor {
        /// Null where only the first page was computed. Its entry then shows that this process is reading on.
        std::shared_ptr<SortedRows> rows;
        std::uint64_t rows_aggregated = 0;  ///< For the request charge, which does not depend on the cache.
        bool may_sort_the_rest = true;      ///< False once that has failed, or if there is too little time to try.
    };

    /// `key` must name the query, its parameters, its token and the state of the data.
    void keep(std::string key, Cursor cursor);
    std::optional<Cursor> take(const std::string& key);

private:
    using Clock = std::chrono::steady_clock;

    struct Entry {
        std::string key;
        Cursor cursor;
        std::size_t weight;
        Clock::time_point kept;
    };

    void drop_idle_entries(const std::stop_token& stop);

    std::mutex mutex_;
    std::list<Entry> entries_;  ///< The latest comes first.
    std::size_t weight_ = 0;
    std::condition_variable_any timer_;
    std::jthread cleaner_;  ///< It starts when rows are first kept.
};

}  // namespace orrery::executor
