#include "core/functions/search/vector_kernels.h"

#include "core/support/simd.h"

#define HWY_TARGET_INCLUDE "core/functions/search/vector_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace orrery::functions::HWY_NAMESPACE {
namespace {

namespace simd = hwy::HWY_NAMESPACE;

/// Sums the products of the vectors' entries, or the squares of their differences.
template <bool of_differences>
double sum_products(const double* left, const double* right, std::size_t size) {
    const simd::ScalableTag<double> lanes;
    auto sums = simd::Zero(lanes);
    std::size_t at = 0;
    for (; at + simd::Lanes(lanes) <= size; at += simd::Lanes(lanes)) {
        auto a = simd::LoadU(lanes, left + at);
        auto b = simd::LoadU(lanes, right + at);
        if constexpr (of_differences) a = b = simd::Sub(a, b);
        sums = simd::MulAdd(a, b, sums);
    }
    double sum = simd::GetLane(simd::SumOfLanes(lanes, sums));
    for (; at < size; ++at) {
        const double difference = left[at] - right[at];
        sum += of_differences ? difference * difference : left[at] * right[at];
    }
    return sum;
}

constexpr VectorKernels kernels = {sum_products<false>, sum_products<true>};

}  // namespace
}  // namespace orrery::functions::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::functions {

const VectorKernels& vector_kernels() {
    return ORRERY_BEST_KERNEL(kernels);
}

}  // namespace orrery::functions
#endif
