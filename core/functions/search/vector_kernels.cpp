#include "core/functions/search/vector_kernels.h"

#include "core/support/simd.h"
#include "core/support/vectorized.h"

#define HWY_TARGET_INCLUDE "core/functions/search/vector_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace orrery::functions::HWY_NAMESPACE {
namespace {

namespace simd = hwy::HWY_NAMESPACE;

constexpr std::size_t prefetch_distance = 4096;

/// Calls `add(a, b, sums)` with the entries of both vectors, a few at a time, and returns the `count` sums. It keeps
/// two sets of them, since each addition has to wait for the one before it.
template <std::size_t count, typename Add>
HWY_INLINE std::array<double, count> sum_over(const double* left, const double* right, std::size_t size, Add add) {
    const simd::ScalableTag<double> lanes;
    const std::size_t width = simd::Lanes(lanes);
    using Lanes = decltype(simd::Zero(lanes));
    Lanes even[count];
    Lanes odd[count];
    for (std::size_t i = 0; i < count; ++i) even[i] = odd[i] = simd::Zero(lanes);

    std::size_t at = 0;
    for (; at + 2 * width <= size; at += 2 * width) {
        // Stored vectors lie one after another, so this fetches those that come next.
        support::prefetch_ahead(left + at, prefetch_distance);
        support::prefetch_ahead(right + at, prefetch_distance);
        add(simd::LoadU(lanes, left + at), simd::LoadU(lanes, right + at), even);
        add(simd::LoadU(lanes, left + at + width), simd::LoadU(lanes, right + at + width), odd);
    }
    const auto first_lane = [&](double number) HWY_ATTR {
        return simd::IfThenElseZero(simd::FirstN(lanes, 1), simd::Set(lanes, number));
    };
    for (; at < size; ++at) add(first_lane(left[at]), first_lane(right[at]), even);

    std::array<double, count> sums{};
    for (std::size_t i = 0; i < count; ++i)
        sums[i] = simd::GetLane(simd::SumOfLanes(lanes, simd::Add(even[i], odd[i])));
    return sums;
}

double dot_product(const double* left, const double* right, std::size_t size) {
    return sum_over<1>(left, right, size,
                       [](auto a, auto b, auto* sums) HWY_ATTR { sums[0] = simd::MulAdd(a, b, sums[0]); })[0];
}

double squared_distance(const double* left, const double* right, std::size_t size) {
    return sum_over<1>(left, right, size, [](auto a, auto b, auto* sums) HWY_ATTR {
        sums[0] = simd::MulAdd(simd::Sub(a, b), simd::Sub(a, b), sums[0]);
    })[0];
}

std::array<double, 3> products(const double* left, const double* right, std::size_t size) {
    return sum_over<3>(left, right, size, [](auto a, auto b, auto* sums) HWY_ATTR {
        sums[0] = simd::MulAdd(a, b, sums[0]);
        sums[1] = simd::MulAdd(a, a, sums[1]);
        sums[2] = simd::MulAdd(b, b, sums[2]);
    });
}

constexpr VectorKernels kernels = {dot_product, squared_distance, products};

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
