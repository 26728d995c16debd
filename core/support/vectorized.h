#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace orrery::support {

#if defined(__x86_64__)

template <typename Loop>
[[gnu::target("avx2,bmi,bmi2,popcnt"), gnu::flatten]] auto run_with_avx2(Loop loop) {
    return loop();
}

/// Runs `loop`, which the compiler vectorises for the best instructions that this processor has. It should capture by
/// value. Fused multiply-add stays off, so that results are the same on every processor.
template <typename Loop>
auto vectorized(Loop loop) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") ? run_with_avx2(loop) : loop();
}

#else

template <typename Loop>
auto vectorized(Loop loop) {
    return loop();
}

#endif

/// Prefetches what lies `distance` bytes after `from`, which need not be part of the same object.
[[gnu::always_inline]] inline void prefetch_ahead(const void* from, std::size_t distance) {
    __builtin_prefetch(std::bit_cast<const char*>(std::bit_cast<std::uintptr_t>(from) + distance));
}

}  // namespace orrery::support
