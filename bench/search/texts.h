#pragma once

#include <filesystem>

namespace orrery::bench {

/// Loads generated texts into Orrery and FTS5, and prints the tables of their times. Throws if answers differ.
void measure_texts(const std::filesystem::path& folder, std::size_t count);

}  // namespace orrery::bench
