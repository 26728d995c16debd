#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace orrery::bench {

/// Vectors of length 1, one after another. The last hundred are kept aside as questions.
struct VectorSet {
    static constexpr std::size_t question_count = 100;

    std::size_t item_count() const { return numbers.size() / dimensions - question_count; }
    std::span<const float> operator[](std::size_t i) const {
        return std::span(numbers).subspan(i * dimensions, dimensions);
    }

    std::string title;
    std::size_t dimensions;
    std::vector<float> numbers{};
};

/// Vectors of 256 numbers in a thousand clusters, which like real embeddings vary in far fewer directions.
VectorSet generate_vectors(std::size_t count);
/// Reads a file of floats, whose name is their title.
VectorSet read_vectors(const std::filesystem::path& file, std::size_t dimensions);

void print_vector_heading();
/// Loads the vectors into Orrery and hnswlib, and prints a row of their times for the nearest ten by cosine.
void measure_vectors(const std::filesystem::path& folder, const VectorSet& vectors);

}  // namespace orrery::bench
