#pragma once

// Include this before Highway in a file of vector kernels, which Highway compiles once for each instruction set.
// Its own dispatcher lives in a shared library that spends 6 ms calibrating a timer whenever a program loads it, so the
// compiler's processor test makes the choice instead.

#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3 | HWY_AVX3_DL)
#include <hwy/detect_targets.h>

/// The best version of `name` that this processor can run.
#if HWY_TARGETS & HWY_AVX2
#define ORRERY_BEST_KERNEL(name)                                                                       \
    (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2") \
         ? N_AVX2::name                                                                                \
         : HWY_STATIC_DISPATCH(name))
#else
#define ORRERY_BEST_KERNEL(name) HWY_STATIC_DISPATCH(name)
#endif
