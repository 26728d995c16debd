#include "executor/cursor_cache.h"

#include <algorithm>

#include "executor/operators/sort.h"

namespace orrery::executor {
namespace {

constexpr std::size_t max_entries = 64;
/// An entry weighs its bytes in memory, and a small part of those on disk.
constexpr std::size_t max_weight = 2 * CursorCache::max_memory_each;
constexpr std::size_t spilled_bytes_per_weight = 16;
constexpr std::chrono::minutes max_idle_time{2};

}  // namespace

void CursorCache::keep(std::string key, Cursor cursor) {
    std::size_t weight = key.size();
    if (cursor.rows) weight += cursor.rows->sorter.memory() + cursor.rows->sorter.spilled() / spilled_bytes_per_weight;

    std::list<Entry> evicted;  // These are freed after the lock.
    const std::scoped_lock lock(mutex_);
    const Clock::time_point now = Clock::now();
    entries_.push_front({std::move(key), std::move(cursor), weight, now});
    for (weight_ += weight; entries_.size() > 1; evicted.splice(evicted.end(), entries_, std::prev(entries_.end()))) {
        if (entries_.size() <= max_entries && weight_ <= max_weight && now - entries_.back().kept <= max_idle_time)
            break;
        weight_ -= entries_.back().weight;
    }
}

std::optional<CursorCache::Cursor> CursorCache::take(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(entries_, key, &Entry::key);
    if (found == entries_.end()) return std::nullopt;
    Cursor cursor = std::move(found->cursor);
    weight_ -= found->weight;
    entries_.erase(found);
    return cursor;
}

}  // namespace orrery::executor
