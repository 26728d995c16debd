#include "store/tiles/checksum_cache.h"

#include <atomic>
#include <bit>
#include <ctime>
#include <new>

#include <sys/mman.h>

#include "core/support/hash.h"

namespace orrery::store::tiles {
namespace {

constexpr std::size_t slot_count = 1 << 15;
constexpr std::size_t table_size = slot_count * sizeof(std::uint64_t);
/// Hashing so few bytes costs less than a look into the table, which is seldom in the nearer caches.
constexpr std::size_t max_size_hashed_always = 512;

}  // namespace

// The table is filled in one call, because a short-lived process would otherwise meet a page fault at nearly every use.
ChecksumCache::ChecksumCache()
    : passed_(static_cast<std::uint64_t*>(
          ::mmap(nullptr, table_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0))) {
    if (passed_ == MAP_FAILED) throw std::bad_alloc();
}

ChecksumCache::~ChecksumCache() {
    ::munmap(passed_, table_size);
}

bool ChecksumCache::matches(std::string_view bytes, std::uint64_t checksum) const {
    if (bytes.size() <= max_size_hashed_always) return support::quick_hash(bytes) == checksum;
    timespec now{};
    ::clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    const auto address = std::bit_cast<std::uintptr_t>(bytes.data());
    const std::uint64_t identity = checksum ^ (address + bytes.size()) * 0x9E3779B97F4A7C15;
    const std::uint64_t mark = identity + static_cast<std::uint64_t>(now.tv_sec);

    const std::atomic_ref slot(passed_[(identity >> 32) % slot_count]);
    if (slot.load(std::memory_order_relaxed) == mark) return true;
    if (support::quick_hash(bytes) != checksum) return false;
    slot.store(mark, std::memory_order_relaxed);
    return true;
}

}  // namespace orrery::store::tiles
