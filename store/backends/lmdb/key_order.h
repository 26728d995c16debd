#pragma once

#include <cstddef>

#include <lmdb.h>

namespace orrery::store::lmdb {

/// These are typical sizes. They only guide prefetching, so a machine with other sizes still works correctly.
inline constexpr std::size_t page_size = 4096;
inline constexpr std::size_t cache_line = 64;

/// Compares keys in LMDB's default order, so that its tools can read the file. A binary search within a page would miss
/// the cache at each step, so the first comparison with a `stored` key prefetches that key's whole page.
int compare_and_prefetch(const MDB_val* wanted, const MDB_val* stored);

}  // namespace orrery::store::lmdb
