#include "store/backends/lmdb/environment.h"

#include <algorithm>
#include <cerrno>
#include <tuple>

#include <fcntl.h>
#include <fmt/core.h>

#include "core/support/bytes.h"
#include "orrery/error.h"
#include "store/backends/lmdb/files.h"
#include "store/backends/lmdb/key_order.h"

namespace orrery::store::lmdb {
namespace {

namespace fs = std::filesystem;

constexpr std::array space_names = {"catalog", "items",  "unique-keys",  "usage", "changes",
                                    "history", "expiry", "resource-ids", "tiles", "overrides"};
static_assert(space_names.size() == key_space_count);
constexpr std::string_view format_record = "orrery-format";
constexpr std::string_view position_record = "position";
constexpr std::string_view trigger_entry = "!";

constexpr std::size_t usual_map_size = std::size_t{256} << 30;
constexpr std::size_t least_map_size = std::size_t{16} << 20;
constexpr off_t max_preallocation = 2 << 20;
constexpr unsigned max_readers = 4000;
constexpr off_t lock_file_size = 256 << 10;  // 64 bytes for each reader, and a header.

/// Returns the `errno` that a write to the store would fail with, or 0 if it is writable.
int find_write_refusal(const fs::path& folder) {
    const auto refusal = [](const fs::path& path) {
        return ::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0 ? 0 : errno;
    };
    if (const int code = refusal(folder / data_file_name); code != 0) return code;
    const int code = refusal(folder / lock_file_name);
    return code == ENOENT ? refusal(folder) : code;
}

}  // namespace

void Environment::create(const fs::path& folder) {
    install_data_file(folder, Action::Create, [&](const fs::path& draft) {
        Environment empty(folder);
        check(empty.open(draft, MDB_NOSUBDIR | MDB_NOLOCK | MDB_NOSYNC, least_map_size), Action::Create, folder);
        Owned<MDB_txn> transaction = empty.begin_write();
        empty.open_databases(transaction.get(), MDB_CREATE, Action::Create);
        empty.put_number(transaction.get(), format_record, format_version);
        MDB_val entry = to_val(trigger_entry);
        check(mdb_put(transaction.get(), empty.spill_trigger_, &entry, &entry, 0), Action::Create, folder);
        empty.commit(std::move(transaction), 0);
    });
}

Environment::Environment(fs::path folder, const LmdbOptions& options)
    : folder_(std::move(folder)), write_refusal_(find_write_refusal(folder_)) {
    check_header(folder_);
    if (write_refusal_ == 0) reserve_lock_file();

    const unsigned flags = (write_refusal_ == 0 ? 0 : MDB_RDONLY | MDB_NOLOCK) | (options.sync ? 0 : MDB_NOSYNC);
    std::error_code ignored;
    std::size_t map_size = options.max_size;
    if (map_size == 0) map_size = std::max(usual_map_size, 4 * fs::file_size(folder_ / data_file_name, ignored));
    int code = open(folder_, flags, map_size);
    // Retry with a smaller map if the process has too little address space. Valgrind reports that as EINVAL.
    while ((code == ENOMEM || code == EINVAL) && map_size > least_map_size) code = open(folder_, flags, map_size /= 4);
    check(code, Action::Open, folder_);
    exclude_mixed_permissions();
    clear_stale_readers();

    // Opening uses only a read transaction, so it never waits for another process's import.
    Owned<MDB_txn> transaction = begin_read();
    check_not_truncated(descriptor(), folder_);
    check(mdb_dbi_open(transaction.get(), nullptr, 0, &main_), Action::Open, folder_);
    check_format(transaction.get());
    open_databases(transaction.get(), 0, Action::Open);
    check(mdb_txn_commit(transaction.release()), Action::Open, folder_);
}

int Environment::open(const fs::path& path, unsigned flags, std::size_t map_size) {
    handle_.reset();
    MDB_env* handle = nullptr;
    if (const int code = mdb_env_create(&handle); code != 0) return code;
    handle_.reset(handle);
    mdb_env_set_maxdbs(handle, key_space_count + 1);
    mdb_env_set_maxreaders(handle, max_readers);
    mdb_env_set_mapsize(handle, map_size);
    if (const int code = mdb_env_open(handle, path.c_str(), flags | MDB_NOTLS, 0666); code != 0) return code;
    // LMDB does not set close-on-exec, so child processes would inherit this descriptor.
    return ::fcntl(descriptor(), F_SETFD, FD_CLOEXEC) == 0 ? 0 : errno;
}

int Environment::descriptor() const {
    int data_file = -1;
    mdb_env_get_fd(handle_.get(), &data_file);
    return data_file;
}

/// Allocates the blocks of the lock file. LMDB would leave it sparse and write to it through a memory map, which raises
/// SIGBUS on a full disk.
void Environment::reserve_lock_file() const {
    const File file(folder_ / lock_file_name, O_RDWR | O_CREAT, Action::Open, folder_);
    check(::posix_fallocate(file.descriptor(), 0, lock_file_size), Action::Open, folder_);
}

/// A process without write permission cannot register in LMDB's reader table, so a writer could reuse the pages that it
/// is reading. The two kinds of process therefore exclude each other: each kind locks its own byte of the data file,
/// and fails if the other byte is locked.
void Environment::exclude_mixed_permissions() const {
    const bool can_write = write_refusal_ == 0;
    struct flock own = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = can_write ? 0 : 1, .l_len = 1};
    struct flock other = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = can_write ? 1 : 0, .l_len = 1};
    if (::fcntl(descriptor(), F_SETLK, &own) != 0 || ::fcntl(descriptor(), F_GETLK, &other) != 0)
        fail(errno, Action::Open, folder_);
    if (other.l_type == F_UNLCK) return;
    throw Error(Status::ServiceUnavailable,
                fmt::format("cannot open the account in {}: process {} has it open, and only one of the two has "
                            "permission to write there",
                            folder_.string(), other.l_pid),
                {.hint = "processes that use an account at the same time all need write permission, or all none"});
}

void Environment::check_format(MDB_txn* transaction) const {
    const std::optional<std::uint64_t> version = get_number(transaction, format_record);
    if (!version) fail(MDB_INVALID, Action::Open, folder_);
    if (*version <= format_version) return;
    throw Error(Status::BadRequest,
                fmt::format("cannot open the account in {}: it has format version {}, and this Orrery reads up to {}",
                            folder_.string(), *version, format_version),
                {.hint = "use a newer Orrery"});
}

void Environment::open_databases(MDB_txn* transaction, unsigned flags, Action action) {
    const auto open_database = [&](const char* name, unsigned kind, MDB_dbi& database) {
        const int code = mdb_dbi_open(transaction, name, flags | kind, &database);
        check(code == MDB_NOTFOUND ? MDB_CORRUPTED : code, action, folder_);
    };
    open_database(nullptr, 0, main_);
    open_database("spill-trigger", MDB_DUPSORT | MDB_DUPFIXED, spill_trigger_);
    for (std::size_t i = 0; i < key_space_count; ++i) open_database(space_names[i], 0, spaces_[i]);
    check(mdb_set_compare(transaction, database(KeySpace::Items), compare_and_prefetch), action, folder_);
}

Owned<MDB_txn> Environment::begin_read() const {
    MDB_txn* transaction = nullptr;
    int code = mdb_txn_begin(handle_.get(), nullptr, MDB_RDONLY, &transaction);
    if (code == MDB_READERS_FULL) {
        clear_stale_readers();
        code = mdb_txn_begin(handle_.get(), nullptr, MDB_RDONLY, &transaction);
    }
    check(code, Action::Read, folder_);
    return Owned<MDB_txn>(transaction);
}

Owned<MDB_txn> Environment::begin_write() const {
    check(write_refusal_, Action::Write, folder_);
    MDB_txn* transaction = nullptr;
    check(mdb_txn_begin(handle_.get(), nullptr, 0, &transaction), Action::Write, folder_);
    return Owned<MDB_txn>(transaction);
}

Owned<MDB_cursor> Environment::open_cursor(MDB_txn* transaction, MDB_dbi database) const {
    MDB_cursor* cursor = nullptr;
    check(mdb_cursor_open(transaction, database, &cursor), Action::Read, folder_);
    return Owned<MDB_cursor>(cursor);
}

std::optional<std::string_view> Environment::get(MDB_txn* transaction, MDB_dbi database, std::string_view key) const {
    MDB_val wanted = to_val(key);
    MDB_val value;
    const int code = key.empty() ? MDB_NOTFOUND : mdb_get(transaction, database, &wanted, &value);
    if (code == MDB_NOTFOUND) return std::nullopt;
    check(code, Action::Read, folder_);
    return to_view(value);
}

std::optional<std::uint64_t> Environment::get_number(MDB_txn* transaction, std::string_view name) const {
    const std::optional<std::string_view> record = get(transaction, main_, name);
    if (!record || record->size() != sizeof(std::uint64_t)) return std::nullopt;
    return bytes::load<std::uint64_t>(record->data());
}

void Environment::put_number(MDB_txn* transaction, std::string_view name, std::uint64_t number) const {
    MDB_val key = to_val(name);
    MDB_val value{sizeof number, &number};
    check(mdb_put(transaction, main_, &key, &value, 0), Action::Write, folder_);
}

// LMDB's transaction id cannot serve as the position, because a compacting copy resets it to 1.
CommitPosition Environment::position(MDB_txn* transaction) const {
    const std::optional<std::uint64_t> position = get_number(transaction, position_record);
    if (!position) fail(MDB_CORRUPTED, Action::Read, folder_);
    return *position;
}

void Environment::commit(Owned<MDB_txn> transaction, CommitPosition position) const {
    put_number(transaction.get(), position_record, position);
    preallocate();
    check(mdb_txn_commit(transaction.release()), Action::Write, folder_);
}

// A sync of pages that extend the file must also wait for the file system's journal. So the file is extended ahead of
// need, and with real zeros: a block that is only reserved still needs the journal when it is first written.
void Environment::preallocate() const noexcept {
    const off_t used = used_size();
    const off_t room = std::min(used / 16, max_preallocation);
    const off_t size = ::lseek(descriptor(), 0, SEEK_END);
    if (size < 0 || size >= used + room / 4) return;
    static constexpr char zeros[4096] = {};
    for (off_t at = size; at < used + room && ::pwrite(descriptor(), zeros, sizeof zeros, at) == sizeof zeros;)
        at += sizeof zeros;
}

off_t Environment::used_size() const noexcept {
    MDB_envinfo pages;
    MDB_stat sizes;
    mdb_env_info(handle_.get(), &pages);
    mdb_env_stat(handle_.get(), &sizes);
    return static_cast<off_t>((pages.me_last_pgno + 1) * sizes.ms_psize);
}

// LMDB keeps up to 512 MB of dirty pages in memory, and has no setting for less. It does spill them before a large put,
// however. So this starts a put of a gigabyte of values. The first value is a duplicate, so nothing is stored.
void Environment::spill(MDB_txn* transaction) const {
    MDB_val key = to_val(trigger_entry);
    MDB_val first_and_count[] = {to_val(trigger_entry), {std::size_t{1} << 30, nullptr}};
    const int code = mdb_cursor_put(open_cursor(transaction, spill_trigger_).get(), &key, first_and_count,
                                    MDB_MULTIPLE | MDB_NODUPDATA);
    if (code != MDB_KEYEXIST) check(code, Action::Write, folder_);
    // Start the write-back now, so that the commit has little to wait for.
    ::sync_file_range(descriptor(), 0, 0, SYNC_FILE_RANGE_WRITE);
}

void Environment::trim() const noexcept {
    MDB_txn* write_lock = nullptr;
    if (mdb_txn_begin(handle_.get(), nullptr, 0, &write_lock) != 0) return;
    std::ignore = ::ftruncate(descriptor(), used_size());
    mdb_txn_abort(write_lock);
}

void Environment::clear_stale_readers() const {
    check(mdb_reader_check(handle_.get(), nullptr), Action::Read, folder_);
}

void Environment::back_up(const fs::path& target) const {
    const bool is_new = install_data_file(target, Action::BackUp, [&](const fs::path& draft) {
        const File copy(draft, O_WRONLY | O_CREAT | O_EXCL, Action::BackUp, target);
        check(mdb_env_copyfd2(handle_.get(), copy.descriptor(), MDB_CP_COMPACT), Action::BackUp, target);
    });
    if (is_new) return;
    throw Error(Status::Conflict, fmt::format("cannot write a backup to {}: it holds an account", target.string()),
                {.hint = "name a new folder"});
}

}  // namespace orrery::store::lmdb
