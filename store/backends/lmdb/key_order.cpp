#include "store/backends/lmdb/key_order.h"

#include <bit>
#include <cstdint>

#include "store/backends/lmdb/environment.h"

namespace orrery::store::lmdb {

int compare_and_prefetch(const MDB_val* wanted, const MDB_val* stored) {
    thread_local std::uintptr_t latest_page = 0;
    const std::uintptr_t page = std::bit_cast<std::uintptr_t>(stored->mv_data) / page_size * page_size;
    if (page != latest_page) {
        latest_page = page;
#pragma GCC unroll 16
        for (std::size_t at = 0; at < page_size; at += cache_line)
            __builtin_prefetch(std::bit_cast<const char*>(page + at));
    }
    return to_view(*wanted).compare(to_view(*stored));
}

}  // namespace orrery::store::lmdb
