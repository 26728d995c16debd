#pragma once

// Memory for large tables that are filled once and read at random. With ordinary pages, faulting them in and missing
// the TLB would take longer than the work itself.

#include <cstddef>
#include <memory>
#include <vector>

namespace orrery::support {

inline constexpr std::size_t large_page_size = std::size_t{2} << 20;

/// Asks the kernel to back the memory with large pages if `size` is at least half of `large_page_size`.
void* allocate_bytes(std::size_t size);
void free_bytes(void* bytes, std::size_t size) noexcept;

template <typename Entry>
struct LargePageAllocator {
    using value_type = Entry;

    LargePageAllocator() = default;
    template <typename Other>
    LargePageAllocator(const LargePageAllocator<Other>& /*other*/) {}
    bool operator==(const LargePageAllocator&) const = default;

    Entry* allocate(std::size_t count) { return static_cast<Entry*>(allocate_bytes(count * sizeof(Entry))); }
    void deallocate(Entry* entries, std::size_t count) noexcept { free_bytes(entries, count * sizeof(Entry)); }
};

template <typename Entry>
using LargeVector = std::vector<Entry, LargePageAllocator<Entry>>;

struct FreeBytes {
    void operator()(char* bytes) const noexcept { free_bytes(bytes, size); }

    std::size_t size;
};

/// Uninitialised bytes.
using Block = std::unique_ptr<char[], FreeBytes>;

inline Block make_block(std::size_t size) {
    return {static_cast<char*>(allocate_bytes(size)), FreeBytes{size}};
}

}  // namespace orrery::support
