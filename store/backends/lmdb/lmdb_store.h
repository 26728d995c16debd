#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>

#include "orrery/item_store.h"

namespace orrery::store {

struct LmdbOptions {
    /// Whether to make the folder and the store where there are none. Otherwise that is an Error{NotFound}.
    bool create = true;
    /// Whether a commit waits for the disk. Without, it survives the end of the process but not of the machine.
    bool sync = true;
    /// The bytes that the store may grow to while it is open; 0 for 256 GB or four times its size, whichever is more.
    std::size_t max_size = 0;
};

/// The durable store in `folder`. Any number of threads and processes may use it at once. Opening a folder that this
/// process has open already shares that store's files, and its options. A folder that cannot be written opens for
/// reading, and refuses transactions with Error{Forbidden}.
std::shared_ptr<ItemStore> open_lmdb_store(const std::filesystem::path& folder, const LmdbOptions& options = {});

}  // namespace orrery::store
