#pragma once

// What a store's files need before LMDB can be trusted with them.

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
    /// `flags` are those of `open`. A failure is reported as one to do `action` in `folder`.
    File(const std::filesystem::path& path, int flags, Action action, const std::filesystem::path& folder);
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File() { ::close(descriptor_); }

    int descriptor() const { return descriptor_; }

private:
    int descriptor_;
};

/// Makes `folder` and has `write` fill the file that becomes its data file, durably and all at once: no process, and
/// no crash, finds half of one. Returns false and does nothing if there is a data file already.
bool install_data_file(const std::filesystem::path& folder, Action action,
                       const std::function<void(const std::filesystem::path&)>& write);

/// Throws unless the data file begins as LMDB's do. LMDB itself would take an empty file for a new store.
void check_header(const std::filesystem::path& folder);

/// Throws if the data file lacks a page that is in use, which would be a SIGBUS to read through the map. The caller
/// holds a read transaction, so that the pages stay as they are.
void check_not_truncated(int descriptor, const std::filesystem::path& folder);

}  // namespace orrery::store::lmdb
