#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>

#include "orrery/item_store.h"

namespace orrery::store {

struct LmdbOptions {
    /// Whether to create the folder and the store if they are missing. If false, a missing store is an Error{NotFound}.
    bool create = true;
    /// Whether a commit waits for the disk. If not, it survives a crash of the process but not of the machine.
    bool sync = true;
    /// The bytes that the store may grow to while it is open; 0 for 256 GB or four times its size, whichever is more.
    std::size_t max_size = 0;
};

/// Opens the durable store in `folder`. Any number of threads and processes may use it at once. If this process has the
/// folder open already, the call shares that store and its options. A folder that cannot be written opens for reading,
/// and refuses transactions with Error{Forbidden}.
std::shared_ptr<ItemStore> open_lmdb_store(const std::filesystem::path& folder, const LmdbOptions& options = {});

}  // namespace orrery::store
