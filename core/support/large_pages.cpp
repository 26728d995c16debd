#include "core/support/large_pages.h"

#include <cstdint>
#include <new>

#include <sys/mman.h>

namespace orrery::support {
namespace {

bool is_large(std::size_t size) {
    return size >= large_page_size / 2;
}

std::size_t round_up(std::size_t size) {
    return size + -size % large_page_size;
}

}  // namespace

void* allocate_bytes(std::size_t size) {
    if (!is_large(size)) return ::operator new(size);
    // A large page must be aligned, so this maps one extra page and trims both ends.
    size = round_up(size);
    void* mapped = ::mmap(nullptr, size + large_page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) throw std::bad_alloc();
    const std::size_t before = -reinterpret_cast<std::uintptr_t>(mapped) % large_page_size;
    char* bytes = static_cast<char*>(mapped) + before;
    if (before > 0) ::munmap(mapped, before);
    ::munmap(bytes + size, large_page_size - before);
    ::madvise(bytes, size, MADV_HUGEPAGE);
    return bytes;
}

void free_bytes(void* bytes, std::size_t size) noexcept {
    is_large(size) ? void(::munmap(bytes, round_up(size))) : ::operator delete(bytes);
}

}  // namespace orrery::support
