#pragma once

#include <cstddef>

#include <lmdb.h>

namespace orrery::store::lmdb {

/// The usual sizes, which matter only to prefetching.
inline constexpr std::size_t page_size = 4096;
inline constexpr std::size_t cache_line = 64;

/// LMDB's own order of keys, so that its tools can read the file. A search of a large tree waits for memory at each
/// step within a page, so the first comparison with a `stored` key asks for the whole of its page at once.
int compare_and_prefetch(const MDB_val* wanted, const MDB_val* stored);

}  // namespace orrery::store::lmdb
