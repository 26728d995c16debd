#include "store/tiles/kernels.h"

#include "core/support/bytes.h"
#include "core/support/simd.h"

#define HWY_TARGET_INCLUDE "store/tiles/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace orrery::store::tiles::HWY_NAMESPACE {
namespace {

namespace simd = hwy::HWY_NAMESPACE;

template <typename Lane>
void mark_codes(const char* codes, Code least, Code greatest, const RowSet& candidates, RowSet& found) {
    const simd::CappedTag<Lane, RowSet::word_size> lanes;
    const auto origin = simd::Set(lanes, static_cast<Lane>(least));
    const auto reach = simd::Set(lanes, static_cast<Lane>(greatest - least));
    for (std::size_t word = 0; word < RowSet::word_count; ++word) {
        if (candidates.words[word] == 0) continue;
        std::uint64_t hits = 0;
        for (std::size_t lane = 0; lane < RowSet::word_size; lane += simd::Lanes(lanes)) {
            const char* at = codes + (word * RowSet::word_size + lane) * sizeof(Lane);
            // A code below the range wraps round to above it, so one comparison tests both ends.
            const auto distance = simd::Sub(simd::LoadU(lanes, reinterpret_cast<const Lane*>(at)), origin);
            std::uint64_t bits = 0;
            simd::StoreMaskBits(lanes, simd::Eq(simd::Min(distance, reach), distance),
                                reinterpret_cast<std::uint8_t*>(&bits));
            hits |= bits << lane;
        }
        found.words[word] |= hits & candidates.words[word];
    }
}

std::size_t count(const RowSet& rows) {
    std::size_t total = 0;
    for (const std::uint64_t word : rows.words) total += static_cast<std::size_t>(__builtin_popcountll(word));
    return total;
}

void divide(double* numbers, std::size_t count, double divisor) {
    const simd::ScalableTag<double> lanes;
    std::size_t at = 0;
    for (; at + simd::Lanes(lanes) <= count; at += simd::Lanes(lanes))
        simd::StoreU(simd::Div(simd::LoadU(lanes, numbers + at), simd::Set(lanes, divisor)), lanes, numbers + at);
    for (; at < count; ++at) numbers[at] /= divisor;
}

constexpr Kernels table = {mark_codes<std::uint8_t>, mark_codes<std::uint16_t>, count, divide};

}  // namespace
}  // namespace orrery::store::tiles::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::store::tiles {

const Kernels& kernels() {
    static const Kernels& best = ORRERY_BEST_KERNEL(table);
    return best;
}

}  // namespace orrery::store::tiles
#endif
