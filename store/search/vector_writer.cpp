#include "store/search/vector_writer.h"

#include <algorithm>
#include <cmath>
#include <limits>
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
        for (const json::Value element : entry.elements()) {
            if (!element.is_number()) {
                numbers.resize(start);
                return no_vector;
            }
            *next++ = element.as_number();
        }
        dimensions = entry.size();
        const Numbers vector = (*this)[lengths.size()];
        const double length = std::sqrt(dot_product(vector, vector));
        lengths.push_back(has_usual_length(length) ? length : 0);
        return static_cast<std::uint32_t>(lengths.size() - 1);
    }

    std::size_t dimensions;
    std::vector<double> numbers{};
    std::vector<double> lengths{};  ///< As in VectorSummary.
};

/// Its numbers are floats.
std::vector<double> axis_of(const VectorTable& vectors) {
    std::vector<double> axis(vectors.dimensions);
    for (std::size_t slot = 0; slot < vectors.lengths.size(); ++slot) {
        if (vectors.lengths[slot] == 0) continue;
        const double weight = 1 / (vectors.lengths[slot] * static_cast<double>(vectors.lengths.size()));
        std::ranges::transform(axis, vectors[slot], axis.begin(),
                               [=](double sum, double number) { return sum + weight * number; });
    }
    for (double& sum : axis) sum = static_cast<float>(sum);
    return axis;
}

/// Writes the codes of `rest`, leaves in it what they lose, and returns their scale.
float quantise(std::span<double> rest, char* codes) {
    double farthest = 0;
    for (const double number : rest) farthest = std::max(farthest, std::abs(number));
    const float scale = std::max(static_cast<float>(farthest / greatest_code), std::numeric_limits<float>::min());
    const double inverse_scale = 1 / double{scale};
    for (std::size_t i = 0; i < rest.size(); ++i) {
        const auto code = static_cast<int>(rest[i] * inverse_scale + std::copysign(0.5, rest[i]));
        codes[i] = static_cast<char>(code);
        rest[i] -= code * double{scale};
    }
    return scale;
}

void write_content(const VectorTable& vectors, std::span<const std::uint32_t> slots, std::string& index) {
    const std::vector<double> axis = axis_of(vectors);
    const double axis_square = dot_product(axis, axis);
    for (const double number : axis) bytes::append(index, static_cast<float>(number));
    for (const std::uint32_t slot : slots) bytes::append(index, slot);

    const std::size_t record_size = sizeof(VectorSummary) + padded(vectors.dimensions);
    std::size_t at = index.size();
    index.resize(at + vectors.lengths.size() * record_size);
    std::vector<double> rest(vectors.dimensions);
    for (std::size_t slot = 0; slot < vectors.lengths.size(); ++slot, at += record_size) {
        if (vectors.lengths[slot] == 0) continue;
        const double along_axis = split(vectors[slot], axis, axis_square, rest);
        const float scale = quantise(rest, &index[at + sizeof(VectorSummary)]);
        const float error = std::nextafter(static_cast<float>(std::sqrt(dot_product(rest, rest))), HUGE_VALF);
        bytes::store(&index[at], VectorSummary{vectors.lengths[slot], along_axis, scale, error});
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
