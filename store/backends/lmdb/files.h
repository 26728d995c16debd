#pragma once

// Creates a store's files safely, and checks them before LMDB maps them.

#include <filesystem>
#include <functional>

#include <unistd.h>

#include "store/backends/lmdb/failure.h"

namespace orrery::store::lmdb {

inline constexpr const char* data_file_name = "data.mdb";
inline constexpr const char* lock_file_name = "lock.mdb";

/// An open file or folder.
class File {
public:
    /// `flags` are those of `open`. `action` and `folder` go into the message if it fails.
    File(const std::filesystem::path& path, int flags, Action action, const std::filesystem::path& folder);
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File() { ::close(descriptor_); }

    int descriptor() const { return descriptor_; }

private:
    int descriptor_;
};

/// Creates `folder`, has `write` fill a temporary file, and renames that to the data file. This is atomic and durable.
/// Returns false and does nothing if there is a data file already.
bool install_data_file(const std::filesystem::path& folder, Action action,
                       const std::function<void(const std::filesystem::path&)>& write);

/// Throws unless the data file has LMDB's header. LMDB itself would take an empty file for a new store.
void check_header(const std::filesystem::path& folder);

/// Throws if the data file lacks a page that is in use, since reading it through the map would raise SIGBUS. The caller
/// must hold a read transaction, so that the pages do not change.
void check_not_truncated(int descriptor, const std::filesystem::path& folder);

}  // namespace orrery::store::lmdb
