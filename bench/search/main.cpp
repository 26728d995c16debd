// Measures the search indexes beside SQLite's FTS5 and hnswlib, and prints Markdown. `scripts/bench search` runs it.
//
//   orrery_search_benchmark FOLDER texts COUNT
//   orrery_search_benchmark FOLDER vectors COUNT...
//   orrery_search_benchmark FOLDER embeddings DIMENSIONS FILE...

#include <fmt/core.h>

#include "texts.h"
#include "vectors.h"

int main(int count, char** arguments) try {
    using namespace orrery::bench;
    const std::vector<std::string> words(arguments + 1, arguments + count);
    if (words.size() < 3) throw std::invalid_argument("give a folder, the work and its size");
    const std::filesystem::path folder = words[0];
    std::filesystem::create_directories(folder);

    if (words[1] == "texts") {
        measure_texts(folder, std::stoull(words[2]));
        return 0;
    }
    const bool is_generated = words[1] == "vectors";
    print_vector_heading();
    for (const std::string& word : std::span(words).subspan(is_generated ? 2 : 3))
        measure_vectors(folder,
                        is_generated ? generate_vectors(std::stoull(word)) : read_vectors(word, std::stoull(words[2])));
} catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
}
