#include "store/search/vector_index.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/support/cache_line.h"
#include "core/support/vectorized.h"

namespace orrery::store::search {
namespace {

using functions::Metric;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr std::size_t prefetch_distance = 2048;

double length_of(std::span<const double> vector) {
    return std::sqrt(dot_product(vector, vector));
}

struct Range {
    double low;
    double high;
};

/// A query vector in the form in which it is multiplied with the vectors of one index.
///
/// With the axis u, the query is q = a u + r and a stored vector is x = b u + d. Both rests are at right angles to u,
/// so q.x = b (q.u) + r.d. Only r.d is estimated, from the codes of both.
class SplitQuery {
public:
    SplitQuery(std::span<const double> query, const char* stored_axis, json::Arena& arena)
        : size_(padded(query.size())),
          codes_(arena.allocate_array<std::int16_t>(size_)),
          length_(length_of(query)),
          rounding_(static_cast<double>(query.size() + 16) * 0x1p-49) {
        const std::span axis(arena.allocate_array<double>(query.size()), query.size());
        for (std::size_t i = 0; i < query.size(); ++i) axis[i] = bytes::load<float>(stored_axis + i * sizeof(float));
        axis_product_ = dot_product(query, axis);
        const std::span rest(arena.allocate_array<double>(query.size()), query.size());
        split(query, axis, dot_product(axis, axis), rest);
        rest_length_ = length_of(rest);
        quantise(rest);
    }

    /// `record` is a summary and its codes.
    template <Metric metric>
    Range bound(const char* record) const {
        const auto vector = bytes::load<VectorSummary>(record);
        if (!(vector.length > 0)) return {-infinity, infinity};
        const double product =
            vector.along_axis * axis_product_ + scale_ * vector.scale * multiply_codes(record + sizeof vector);
        const double margin =
            rest_length_ * vector.error + code_error_ * vector.scale + rounding_ * length_ * vector.length;
        if constexpr (metric == Metric::Euclidean) {
            const double squares = length_ * length_ + vector.length * vector.length;
            const double spread = 2 * (margin + rounding_ * squares);
            return {std::sqrt(std::max(squares - 2 * product - spread, 0.0)),
                    std::sqrt(squares - 2 * product + spread)};
        }
        const double factor = metric == Metric::Cosine ? 1 / (length_ * vector.length) : 1;
        return {(product - margin) * factor, (product + margin) * factor};
    }

private:
    /// The codes are as fine as they can be without a sum of products passing 32 bits.
    void quantise(std::span<const double> rest) {
        const auto dimensions = static_cast<double>(rest.size());
        const double most = std::min(std::floor(INT32_MAX / ((greatest_code + 1) * dimensions)), double{INT16_MAX});
        double farthest = std::numeric_limits<float>::min();
        for (const double number : rest) farthest = std::max(farthest, std::abs(number));
        scale_ = farthest / most;
        code_error_ = scale_ / 2 * greatest_code * dimensions;
        std::fill_n(codes_, size_, 0);
        for (std::size_t i = 0; i < rest.size(); ++i)
            codes_[i] = static_cast<std::int16_t>(std::lrint(rest[i] / scale_));
    }

    std::int32_t multiply_codes(const char* stored) const {
        for (std::size_t at = 0; at < size_; at += support::cache_line)
            support::prefetch_ahead(stored + at, prefetch_distance);
        std::int32_t sum = 0;
        // The compiler drops the loop for a remainder once it sees that there is none.
        for (std::size_t i = 0; i < size_ / codes_per_block * codes_per_block; ++i)
            sum += codes_[i] * std::int16_t{static_cast<std::int8_t>(stored[i])};
        return sum;
    }

    std::size_t size_;
    std::int16_t* codes_;  ///< Those of r.
    double length_;
    double rounding_;  ///< Well above the relative error of a sum over the dimensions, here and in the exact distance.
    double axis_product_ = 0;  ///< This is q.u.
    double rest_length_ = 0;
    double scale_ = 0;
    double code_error_ = 0;  ///< The most that the rounding of r changes its product with stored codes.
};

/// The parts of an index's content.
struct Content {
    const char* slots;
    const char* records;
    std::size_t record_size;
    std::size_t vector_count;
};

template <Metric metric>
void bound_each(const SplitQuery& query, Content content, json::Selection entries, bool is_negated, double* lows,
                double* highs) {
    support::vectorized([=] {
        for (std::size_t i = 0; i < entries.size(); ++i) {
            const std::size_t slot = bytes::load<std::uint32_t>(content.slots + entries[i] * sizeof(std::uint32_t));
            if (slot >= content.vector_count) continue;
            const Range range = query.bound<metric>(content.records + slot * content.record_size);
            lows[i] = is_negated ? -range.high : range.low;
            highs[i] = is_negated ? -range.low : range.high;
        }
    });
}

}  // namespace

void VectorIndex::open(std::string_view stored, const SectionCheck* check) {
    bytes_ = {stored, check};
    header_ = bytes_.header<VectorHeader>();
}

std::optional<Bounds> VectorIndex::bound(const functions::DistanceCall& call, json::Selection entries,
                                         json::Arena& arena) {
    const std::size_t dimensions = call.vector.size();
    if (dimensions != header_.dimensions || !has_usual_length(length_of(call.vector))) return std::nullopt;
    double* lows = arena.allocate_array<double>(entries.size());
    double* highs = arena.allocate_array<double>(entries.size());
    for (double* bounds : {lows, highs}) std::fill_n(bounds, entries.size(), Bounds::undefined);
    if (header_.vector_count == 0) return Bounds{lows, highs};

    const std::string_view stored = bytes_.read(header_.content);
    const std::size_t slots_at = dimensions * sizeof(float);
    const std::size_t records_at = slots_at + entry_count() * sizeof(std::uint32_t);
    const std::size_t record_size = sizeof(VectorSummary) + padded(dimensions);
    if (stored.size() != records_at + header_.vector_count * record_size) return std::nullopt;

    const auto bound_all = call.metric == Metric::Cosine       ? bound_each<Metric::Cosine>
                           : call.metric == Metric::DotProduct ? bound_each<Metric::DotProduct>
                                                               : bound_each<Metric::Euclidean>;
    bound_all(SplitQuery(call.vector, stored.data(), arena),
              {&stored[slots_at], &stored[records_at], record_size, header_.vector_count}, entries, call.is_negated,
              lows, highs);
    return Bounds{lows, highs};
}

}  // namespace orrery::store::search
