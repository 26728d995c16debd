#include "store/search/vector_writer.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "store/search/index_bytes.h"
#include "store/search/vector_format.h"

namespace orrery::store::search {
namespace {

using Numbers = std::span<const double>;

/// The vectors among some entries, one after another.
struct VectorTable {
    Numbers operator[](std::size_t slot) const { return Numbers(numbers).subspan(slot * dimensions, dimensions); }

    /// Returns the entry's slot.
    std::uint32_t add(json::Value entry) {
        if (!entry.is_array() || entry.size() == 0 || (dimensions != 0 && entry.size() != dimensions)) return no_vector;
        const std::size_t start = numbers.size();
        numbers.resize(start + entry.size());
        double* next = &numbers[start];
        double square = 0;
        for (const json::Value element : entry.elements()) {
            if (!element.is_number()) {
                numbers.resize(start);
                return no_vector;
            }
            const double number = *next++ = element.as_number();
            square += number * number;
        }
        dimensions = entry.size();
        lengths.push_back(has_usual_length(std::sqrt(square)) ? std::sqrt(square) : 0);
        return static_cast<std::uint32_t>(lengths.size() - 1);
    }

    std::size_t dimensions;
    std::vector<double> numbers{};
    std::vector<double> lengths{};  ///< As in VectorSummary.
};

/// Its numbers are floats.
std::vector<double> centre_of(const VectorTable& vectors) {
    std::vector<double> centre(vectors.dimensions);
    double count = 0;
    for (std::size_t slot = 0; slot < vectors.lengths.size(); ++slot) {
        if (vectors.lengths[slot] == 0) continue;
        std::ranges::transform(centre, vectors[slot], centre.begin(), std::plus());
        ++count;
    }
    for (double& sum : centre) sum = static_cast<float>(sum / std::max(count, 1.0));
    return centre;
}

VectorSummary quantise(Numbers vector, double length, Numbers centre, char* codes) {
    double farthest = 0;
    double centre_product = 0;
    for (std::size_t i = 0; i < vector.size(); ++i) {
        farthest = std::max(farthest, std::abs(vector[i] - centre[i]));
        centre_product += vector[i] * centre[i];
    }
    const float scale = std::max(static_cast<float>(farthest / greatest_code), std::numeric_limits<float>::min());
    const double inverse_scale = 1 / double{scale};
    double lost = 0;
    for (std::size_t i = 0; i < vector.size(); ++i) {
        const double rest = vector[i] - centre[i];
        const auto code = static_cast<int>(rest * inverse_scale + std::copysign(0.5, rest));
        codes[i] = static_cast<char>(code);
        const double difference = rest - code * double{scale};
        lost += difference * difference;
    }
    return {length, centre_product, scale, std::nextafter(static_cast<float>(std::sqrt(lost)), HUGE_VALF)};
}

void write_content(const VectorTable& vectors, std::span<const std::uint32_t> slots, std::string& index) {
    const std::vector<double> centre = centre_of(vectors);
    for (const double number : centre) bytes::append(index, static_cast<float>(number));
    for (const std::uint32_t slot : slots) bytes::append(index, slot);

    const std::size_t record_size = sizeof(VectorSummary) + padded(vectors.dimensions);
    std::size_t at = index.size();
    index.resize(at + vectors.lengths.size() * record_size);
    for (std::size_t slot = 0; slot < vectors.lengths.size(); ++slot, at += record_size) {
        if (const double length = vectors.lengths[slot]; length != 0)
            bytes::store(&index[at], quantise(vectors[slot], length, centre, &index[at + sizeof(VectorSummary)]));
    }
}

}  // namespace

std::string write_vector_index(std::span<const json::Value> entries, std::size_t dimensions) {
    VectorTable vectors{dimensions};
    std::vector<std::uint32_t> slots;
    slots.reserve(entries.size());
    for (const json::Value entry : entries) slots.push_back(vectors.add(entry));

    std::string index = begin_index<VectorHeader>();
    const std::size_t content_at = index.size();
    if (!vectors.lengths.empty()) write_content(vectors, slots, index);
    // No array is as long as the most dimensions that the header holds.
    set_header(VectorHeader{static_cast<std::uint32_t>(std::min<std::size_t>(vectors.dimensions, no_vector)),
                            static_cast<std::uint32_t>(entries.size()),
                            static_cast<std::uint32_t>(vectors.lengths.size()), Section::from(content_at, index)},
               index);
    return index;
}

}  // namespace orrery::store::search
