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
    if (cursor.rows && !cleaner_.joinable())
        cleaner_ = std::jthread([this](const std::stop_token& stop) { drop_idle_entries(stop); });
    entries_.push_front({std::move(key), std::move(cursor), weight, Clock::now()});
    for (weight_ += weight; entries_.size() > 1; evicted.splice(evicted.end(), entries_, std::prev(entries_.end()))) {
        if (entries_.size() <= max_entries && weight_ <= max_weight) break;
        weight_ -= entries_.back().weight;
    }
}

void CursorCache::drop_idle_entries(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
        timer_.wait_for(lock, stop, max_idle_time / 4, [] { return false; });
        for (; !entries_.empty() && Clock::now() - entries_.back().kept >= max_idle_time; entries_.pop_back())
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
