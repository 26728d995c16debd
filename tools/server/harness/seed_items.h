#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "orrery/container.h"

namespace orrery::harness {

/// The file that defines the container of a seed's folder.
inline constexpr std::string_view definition_name = "container.json";

/// Reads the items in a container's folder, in the order of its files, and gives an id to each that has none. They are
/// checked by creating them in `trial`. Throws an Error that names the file and the line at fault.
std::vector<Json> read_seed_items(const std::filesystem::path& folder, const Container& trial);

}  // namespace orrery::harness
