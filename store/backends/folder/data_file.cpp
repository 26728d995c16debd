#include "store/backends/folder/data_file.h"

#include <algorithm>
#include <atomic>
#include <thread>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>

#include "core/support/cache_line.h"
#include "core/support/hash.h"
#include "store/backends/folder/node.h"

namespace orrery::store::folder {
namespace {

constexpr std::uint64_t least_room = std::uint64_t{16} << 20;
/// A header can be caught while it is being written, so only this many failures in a row mean damage.
constexpr int header_attempts = 100;

/// A map has room for the file to double, unless that would take more than half of a limit on address space.
std::uint64_t room_to_grow(std::uint64_t size) {
    rlimit limit{};
    ::getrlimit(RLIMIT_AS, &limit);
    const std::uint64_t allowed = limit.rlim_cur / 2;
    return std::max(least_room, std::min(size + least_room, allowed - std::min(allowed, size)));
}

std::uint64_t checksum_of(const Header& header) {
    return support::quick_hash(bytes::of(header).substr(0, offsetof(Header, checksum)));
}

void write_header(const File& file, std::uint64_t page, const Commit& commit, bool is_synced) {
    Header header{.is_synced = is_synced, .commit = commit};
    header.checksum = checksum_of(header);
    file.write(offset_of(page % header_pages), bytes::of(header));
}

}  // namespace

PageView::PageView(const DataFile& file, std::uint64_t page_count)
    : file_(&file), mapping_(file.map(page_count)), page_count_(page_count) {}

std::string_view PageView::read_unchecked(const Extent& extent) const {
    if (!contains(extent)) [[unlikely]]
        file_->reading().fail_as_damaged(fmt::format("page {} is missing", PageNumber{extent.page}));
    return {mapping_->data() + offset_of(extent.page), extent.size};
}

std::string_view PageView::read(const Extent& extent) const {
    const std::string_view bytes = read_unchecked(extent);
    if (extent.size > 0 && support::quick_hash(bytes) != extent.checksum) [[unlikely]]
        file_->reading().fail_as_damaged(fmt::format("page {} fails its checksum", PageNumber{extent.page}));
    return bytes;
}

const char* PageView::read(PageRef page) const {
    const Extent extent{page.page, page_size, page.checksum};
    // Asking for the whole page at once overlaps the waits for memory.
    const char* bytes = read_unchecked(extent).data();
#pragma GCC unroll 16
    for (std::size_t at = 0; at < page_size; at += support::cache_line) __builtin_prefetch(bytes + at);
    return read(extent).data();
}

void DataFile::initialize(const File& file) {
    file.write(0, std::string(offset_of(header_pages), '\0'));
    for (PageNumber page = 0; page < header_pages; ++page) write_header(file, page, {}, true);
}

DataFile::DataFile(const std::filesystem::path& path, Attempt writing, bool syncs)
    : path_(std::filesystem::absolute(path)),
      reading_{"read the account in", writing.folder},
      write_refusal_(find_write_refusal(path)),
      syncs_(syncs),
      file_(path, is_writable() ? O_RDWR : O_RDONLY, std::move(writing)),
      readers_locks_(path, O_RDONLY, reading_),
      writers_locks_(path, is_writable() ? O_RDWR : O_RDONLY, file_.attempt()),
      headers_(file_, offset_of(header_pages)) {
    if (file_.size() < offset_of(header_pages)) refuse_headers();
}

const LockFile& DataFile::writers_locks() const {
    if (!is_writable()) file_.attempt().fail(write_refusal_);
    return writers_locks_;
}

// Asking for the times as well would make the next write record a finer one, which costs it a journal entry.
std::uint64_t DataFile::size_for_writing() const {
    struct statx open{};
    struct statx named{};
    if (::statx(file_.descriptor(), "", AT_EMPTY_PATH, STATX_SIZE | STATX_NLINK | STATX_INO, &open) != 0)
        file_.attempt().fail(errno);
    const bool is_replaced =
        ::statx(AT_FDCWD, path_.c_str(), 0, STATX_INO, &named) == 0 && named.stx_ino != open.stx_ino;
    if (syncs_ && (open.stx_nlink == 0 || is_replaced))
        file_.attempt().fail(Status::ServiceUnavailable, "its data.mdb has been removed or replaced",
                             "open the account again");
    return open.stx_size;
}

std::shared_ptr<const Mapping> DataFile::map(std::uint64_t page_count) const {
    const std::scoped_lock lock(mapping_mutex_);
    const std::uint64_t size = offset_of(page_count);
    if (!mapping_ || mapping_->size() < size) {
        mapping_.reset();
        mapping_ = std::make_shared<const Mapping>(file_, size + room_to_grow(size));
    }
    return mapping_;
}

std::pair<std::uint64_t, std::uint64_t> DataFile::header_stamp() const {
    const auto checksum_in = [&](PageNumber page) {
        const char* header = headers_.data() + offset_of(page);
        return __atomic_load_n(&reinterpret_cast<const Header*>(header)->checksum, __ATOMIC_SEQ_CST);
    };
    return {checksum_in(0), checksum_in(1)};
}

std::optional<Header> DataFile::read_header(std::uint64_t page) const {
    const auto header = bytes::load<Header>(headers_.data() + offset_of(page % header_pages));
    const bool is_sound =
        header.magic == header_magic && header.format == file_format && header.checksum == checksum_of(header);
    return is_sound ? std::optional(header) : std::nullopt;
}

Headers DataFile::read_headers() const {
    for (int failures = 0; failures < header_attempts;) {
        const auto stamp = header_stamp();
        std::optional<Header> older = read_header(0);
        std::optional<Header> newer = read_header(1);
        std::atomic_thread_fence(std::memory_order_acquire);
        if (stamp != header_stamp()) continue;
        if (!older && !newer) {
            ++failures;
            std::this_thread::yield();
            continue;
        }
        // A header page is overwritten only when the other one names a durable commit.
        if (!older || !newer) return {(older ? older : newer)->commit, std::nullopt, false};
        if (older->commit.number > newer->commit.number) std::swap(older, newer);
        if (older->commit.number == newer->commit.number) return {newer->commit, std::nullopt, true};
        if (newer->is_synced != 0) return {newer->commit, std::nullopt, false};
        return {older->commit, newer->commit, false};
    }
    refuse_headers();
}

void DataFile::refuse_headers() const {
    const Attempt opening{"open the account in", reading_.folder};
    const std::uint64_t size = file_.size();
    bool is_ours = size == 0;
    for (PageNumber page = 0; page < header_pages && offset_of(page) < size; ++page) {
        const auto header = bytes::load<Header>(headers_.data() + offset_of(page));
        if (header.magic != header_magic) continue;
        is_ours = true;
        if (header.format <= file_format) continue;
        opening.fail(
            Status::BadRequest,
            fmt::format("it has format version {}, and this Orrery reads up to {}", header.format, file_format),
            "use a newer Orrery");
    }
    is_ours ? opening.fail_as_damaged("it has no sound header") : opening.fail_as_foreign();
}

void DataFile::publish(const Commit& previous, const Commit& next) const {
    try {
        write_header(file_, next.number, next, false);
        sync();
        write_header(file_, next.number + 1, next, true);
    } catch (const Error&) {
        // The commit is reported as failed, so nobody may take it for whole later.
        settle_on(previous);
        throw;
    }
}

void DataFile::settle_on(const Commit& commit) const {
    const auto names_commit = [&](PageNumber page) {
        const std::optional<Header> header = read_header(page);
        return header && header->commit.number == commit.number;
    };
    if (const Headers headers = read_headers(); headers.in_doubt && headers.in_doubt->number == commit.number) sync();
    for (PageNumber page = 0; page < header_pages; ++page) {
        if (!names_commit(page)) write_header(file_, page, commit, true);
    }
    sync();
}

void DataFile::sync() const {
    if (syncs_) file_.sync();
}

}  // namespace orrery::store::folder
