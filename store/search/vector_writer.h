#pragma once

#include <span>
#include <string>

#include "core/json/value.h"

namespace orrery::store::search {

/// The vector index of `entries`. If `dimensions` is 0, it takes those of the first vector. The same arguments always
/// give the same bytes, on any processor.
std::string write_vector_index(std::span<const json::Value> entries, std::size_t dimensions);

}  // namespace orrery::store::search
