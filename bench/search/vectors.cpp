#include "vectors.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numeric>
#include <random>

#include <fmt/format.h>

#include "graph.h"
#include "measure.h"

namespace orrery::bench {
namespace {

constexpr std::size_t wanted_rows = 10;
constexpr double wanted_recall = 0.95;

/// The numbers of the items that were found for each question.
using Answers = std::vector<std::vector<std::size_t>>;

Answers answers_of(const std::function<std::vector<std::size_t>(std::size_t)>& way) {
    Answers answers;
    for (std::size_t question = 0; question < VectorSet::question_count; ++question) answers.push_back(way(question));
    return answers;
}

double recall_of(const Answers& found, const Answers& exact) {
    std::ptrdiff_t hits = 0;
    for (std::size_t question = 0; question < exact.size(); ++question) {
        for (const std::size_t item : exact[question]) hits += std::ranges::count(found[question], item);
    }
    return static_cast<double>(hits) / static_cast<double>(wanted_rows * exact.size());
}

/// With so few decimals a tile packs each number into four bytes, which is the exact scan's best case.
std::string vector_text(std::span<const float> vector) {
    return fmt::format("[{:.7f}]", fmt::join(vector, ","));
}

std::string definition_for(const VectorSet& vectors, std::string_view indexes) {
    return fmt::format(R"({{"indexingPolicy": {{"vectorIndexes": [{}]}}, "vectorEmbeddingPolicy": {{"vectorEmbeddings":
        [{{"path": "/v", "dataType": "float32", "dimensions": {}, "distanceFunction": "cosine"}}]}}}})",
                       indexes, vectors.dimensions);
}

}  // namespace

VectorSet generate_vectors(std::size_t count) {
    constexpr std::size_t dimensions = 256;
    constexpr std::size_t clusters = 1000;
    constexpr std::size_t directions = 32;
    std::mt19937_64 random(1);
    const auto any_number = [&] { return static_cast<float>(random() >> 40) * 0x1p-23F - 1; };
    std::vector<float> centres(clusters * dimensions);
    std::vector<float> axes(directions * dimensions);
    std::ranges::generate(centres, any_number);
    std::ranges::generate(axes, any_number);

    VectorSet vectors{"Generated", dimensions, std::vector<float>((count + VectorSet::question_count) * dimensions)};
    for (std::size_t at = 0; at < vectors.numbers.size(); at += dimensions) {
        const std::span vector = std::span(vectors.numbers).subspan(at, dimensions);
        const std::size_t cluster = random() % clusters;
        for (std::size_t i = 0; i < dimensions; ++i) vector[i] = centres[cluster * dimensions + i] + any_number() / 2;
        for (std::size_t axis = 0; axis < directions; ++axis) {
            const float weight = any_number() / 2;
            for (std::size_t i = 0; i < dimensions; ++i) vector[i] += weight * axes[axis * dimensions + i];
        }
        const float length = std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0F));
        for (float& number : vector) number /= length;
    }
    return vectors;
}

VectorSet read_vectors(const std::filesystem::path& file, std::size_t dimensions) {
    VectorSet vectors{file.stem(), dimensions, std::vector<float>(std::filesystem::file_size(file) / sizeof(float))};
    std::ifstream(file).read(reinterpret_cast<char*>(vectors.numbers.data()),
                             static_cast<std::streamsize>(vectors.numbers.size() * sizeof(float)));
    return vectors;
}

void print_vector_heading() {
    fmt::print(
        "| Vectors | Exact scan | Index | Against the scan | Recall | hnswlib | Its recall | Against hnswlib | "
        "Load without the index | With it | hnswlib's build |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n");
}

void measure_vectors(const std::filesystem::path& folder, const VectorSet& vectors) {
    const std::size_t count = vectors.item_count();
    const std::filesystem::path file = folder / "vectors.jsonl";
    {
        std::ofstream lines(file);
        for (std::size_t i = 0; i < count; ++i)
            lines << fmt::format(R"({{"id":"{0}","n":{0},"tenant":{1},"v":{2}}})", i, i % 100, vector_text(vectors[i]))
                  << '\n';
    }
    const double plain_seconds = LoadedContainer(folder / "plain", file, definition_for(vectors, "")).load_seconds();
    const LoadedContainer indexed(folder / "indexed", file,
                                  definition_for(vectors, R"({"path": "/v", "type": "diskANN"})"));
    std::filesystem::remove(file);
    Graph graph(vectors.dimensions, count);
    const double graph_seconds = seconds_for([&] { graph.add_all(vectors.numbers.data()); });

    std::vector<Parameters> questions;
    for (std::size_t i = 0; i < VectorSet::question_count; ++i)
        questions.push_back({{"@v", Json::parse(vector_text(vectors[count + i]))}});
    const auto way_of = [&](bool is_by_force) {
        return [&, query = indexed->prepare(
                       fmt::format("SELECT TOP {} VALUE c.n FROM c ORDER BY VectorDistance(c.v, @v, {})", wanted_rows,
                                   is_by_force))](std::size_t question) {
            std::vector<std::size_t> items;
            for (const Json& row : query.run(questions[question]))
                items.push_back(static_cast<std::size_t>(row.as_integer()));
            return items;
        };
    };
    const auto scan = way_of(true);
    const auto search = way_of(false);
    std::size_t breadth = wanted_rows;
    const auto walk = [&](std::size_t question) {
        return graph.nearest(vectors[count + question].data(), wanted_rows, breadth);
    };

    const Answers exact = answers_of(scan);
    while (recall_of(answers_of(walk), exact) < wanted_recall && breadth < count) breadth += breadth / 4;
    const std::vector<double> times = median_times({scan, search, walk}, VectorSet::question_count);
    fmt::print("| {}, {} x {} | {} | {} | {} | {:.3f} | {} | {:.3f} | {} | {} | {} | {} |\n", vectors.title, count,
               vectors.dimensions, duration_text(times[0]), duration_text(times[1]), ratio_text(times[0] / times[1]),
               recall_of(answers_of(search), exact), duration_text(times[2]), recall_of(answers_of(walk), exact),
               ratio_text(times[2] / times[1]), duration_text(plain_seconds), duration_text(indexed.load_seconds()),
               duration_text(graph_seconds));
    std::fflush(stdout);
}

}  // namespace orrery::bench
