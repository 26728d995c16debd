#pragma once

// The layout of a store in LMDB. Each key space is a named database. The unnamed database, which lists them and is
// therefore rewritten by every commit anyway, also holds the format version and the commit position.

#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

#include <lmdb.h>

#include "store/backends/lmdb/failure.h"
#include "store/backends/lmdb/lmdb_store.h"

namespace orrery::store::lmdb {

/// The version of the whole stored format, including the records inside the key spaces.
inline constexpr std::uint64_t format_version = 1;

struct Close {
    void operator()(MDB_env* environment) const { mdb_env_close(environment); }
    void operator()(MDB_txn* transaction) const { mdb_txn_abort(transaction); }
    void operator()(MDB_cursor* cursor) const { mdb_cursor_close(cursor); }
};
template <typename Handle>
using Owned = std::unique_ptr<Handle, Close>;

inline MDB_val to_val(std::string_view bytes) {
    return {bytes.size(), const_cast<char*>(bytes.data())};
}
inline std::string_view to_view(const MDB_val& bytes) {
    return {static_cast<const char*>(bytes.mv_data), bytes.mv_size};
}

/// An open LMDB environment. Because of LMDB's file locks, a process may have only one for each folder.
class Environment {
public:
    /// Makes an empty store in `folder`, unless there is one.
    static void create(const std::filesystem::path& folder);

    Environment(std::filesystem::path folder, const LmdbOptions& options);

    const std::filesystem::path& folder() const { return folder_; }
    MDB_dbi database(KeySpace space) const { return spaces_[static_cast<std::size_t>(space)]; }

    Owned<MDB_txn> begin_read() const;
    /// Waits for the write lock, which all processes share.
    Owned<MDB_txn> begin_write() const;
    Owned<MDB_cursor> open_cursor(MDB_txn* transaction, MDB_dbi database) const;
    std::optional<std::string_view> get(MDB_txn* transaction, MDB_dbi database, std::string_view key) const;

    CommitPosition position(MDB_txn* transaction) const;
    void commit(Owned<MDB_txn> transaction, CommitPosition position) const;

    /// Moves the dirty pages of an open transaction from memory to the file.
    void spill(MDB_txn* transaction) const;
    /// Truncates the pages that a failed transaction wrote past the end of the data, if it can.
    void trim() const noexcept;
    /// Clears the reader slots of dead processes, so that the pages they pinned can be reused.
    void clear_stale_readers() const;

    void back_up(const std::filesystem::path& target) const;

private:
    explicit Environment(std::filesystem::path folder) : folder_(std::move(folder)) {}

    int open(const std::filesystem::path& path, unsigned flags, std::size_t map_size);
    int descriptor() const;
    /// The size of the file up to the last page of the last commit.
    off_t used_size() const noexcept;
    /// Extends the file ahead of need, as far as the disk allows. The caller must hold the write lock.
    void preallocate() const noexcept;
    void reserve_lock_file() const;
    void exclude_mixed_permissions() const;
    void check_format(MDB_txn* transaction) const;
    void open_databases(MDB_txn* transaction, unsigned flags, Action action);
    std::optional<std::uint64_t> get_number(MDB_txn* transaction, std::string_view name) const;
    void put_number(MDB_txn* transaction, std::string_view name, std::uint64_t number) const;

    std::filesystem::path folder_;
    Owned<MDB_env> handle_;
    int write_refusal_ = 0;  ///< The `errno` that keeps this process from writing, if any.
    MDB_dbi main_ = 0;
    MDB_dbi spill_trigger_ = 0;
    std::array<MDB_dbi, key_space_count> spaces_{};
};

}  // namespace orrery::store::lmdb
