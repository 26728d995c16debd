#include "store/backends/lmdb/failure.h"

#include <cerrno>

#include <fmt/core.h>
#include <lmdb.h>

#include "orrery/error.h"

namespace orrery::store::lmdb {
namespace {

struct Cause {
    Status status;
    const char* text;
    const char* hint = "";
};

Cause cause_of(int code, Action action) {
    using enum Status;
    // LMDB reports a write that found room for only some of its bytes as EIO.
    if (code == EIO && action != Action::Open && action != Action::Read)
        return {InsufficientStorage, "the disk is full or failing"};
    switch (code) {
        case ENOSPC:
        case EDQUOT: return {InsufficientStorage, "the disk is full"};
        case EFBIG: return {InsufficientStorage, "its file has reached the size limit of this process or disk"};
        case MDB_MAP_FULL:
        case MDB_MAP_RESIZED:
            return {InsufficientStorage, "it has outgrown the address space reserved for it", "open it again"};
        case EACCES:
        case EPERM: return {Forbidden, "permission denied: the folder is read-only or another user's"};
        case EROFS: return {Forbidden, "the file system is read-only"};
        case EEXIST:
        case ENOTDIR: return {BadRequest, "the path names a file, not a folder"};
        case MDB_READERS_FULL: return {ServiceUnavailable, "too many queries and reads are open at once"};
        case MDB_INVALID:
        case MDB_VERSION_MISMATCH:
        case MDB_INCOMPATIBLE: return {BadRequest, "its data.mdb is not an Orrery store"};
        case MDB_CORRUPTED:
        case MDB_PAGE_NOTFOUND:
            return {InternalServerError, "its data.mdb is truncated or damaged", "restore it from a backup"};
        default: return {InternalServerError, mdb_strerror(code)};
    }
}

}  // namespace

void fail(int code, Action action, const std::filesystem::path& folder) {
    static constexpr const char* attempts[] = {"create an account in", "open the account in", "read the account in",
                                               "write to the account in", "write a backup to"};
    const Cause cause = cause_of(code, action);
    throw Error(cause.status,
                fmt::format("cannot {} {}: {}", attempts[static_cast<int>(action)], folder.string(), cause.text),
                {.hint = cause.hint});
}

}  // namespace orrery::store::lmdb
