#include "store/backends/lmdb/files.h"

#include <bit>
#include <cerrno>
#include <cstdint>

#include <fcntl.h>
#include <lmdb.h>
#include <sys/file.h>
#include <sys/stat.h>

namespace orrery::store::lmdb {
namespace {

namespace fs = std::filesystem;

void sync(const fs::path& path, Action action, const fs::path& folder) {
    if (::fsync(File(path, O_RDONLY, action, folder).descriptor()) != 0) fail(errno, action, folder);
}

void create_durably(const fs::path& path, Action action, const fs::path& folder) {
    std::error_code error;
    if (fs::is_directory(path, error)) return;
    create_durably(path.parent_path(), action, folder);
    fs::create_directory(path, error);
    check(error.value(), action, folder);
    sync(path.parent_path(), action, folder);
}

/// Reads LMDB's file format, version 1, without mapping it.
class PageReader {
public:
    PageReader(int descriptor, const fs::path& folder) : descriptor_(descriptor), folder_(folder) {
        constexpr std::uint32_t magic = 0xBEEFC0DE;
        constexpr std::size_t largest_page = 1 << 16;
        if (file_size() == 0) fail_as_truncated();
        if (file_size() < page_header_size + sizeof magic || read<std::uint32_t>(page_header_size) != magic)
            fail(MDB_INVALID, Action::Open, folder);
        const auto first = read<Meta>(0);
        page_size_ = first.page_size;
        if (!std::has_single_bit(page_size_) || page_size_ < sizeof(Meta) || page_size_ > largest_page)
            fail_as_truncated();
        const auto second = read<Meta>(page_size_);
        meta_ = second.transaction > first.transaction ? second : first;
        whole_pages_ = file_size() / page_size_;
        if (whole_pages_ < 2) fail_as_truncated();
    }

    /// A valid file may end before its last page, as LMDB never writes a page that one transaction allocated and freed.
    void check_missing_pages_are_free() const {
        if (meta_.last_page < whole_pages_) return;
        if (count_missing(meta_.free_root, meta_.free_depth) != meta_.last_page + 1 - whole_pages_) fail_as_truncated();
    }

private:
    static constexpr std::uint64_t page_header_size = 16;
    static constexpr std::uint64_t end_of_offsets_at = 12;

    /// A meta page. The file begins with two, which commits write alternately.
    struct Meta {
        char before[40];
        std::uint32_t page_size;
        std::uint16_t free_flags, free_depth;
        std::uint64_t free_counts[4], free_root;
        std::uint64_t main_tree[6];
        std::uint64_t last_page, transaction;
    };
    /// In a branch, the first 48 bits are a child's page number.
    struct Node {
        std::uint32_t value_size;
        std::uint16_t flags, key_size;
    };

    [[noreturn]] void fail_as_truncated() const { fail(MDB_CORRUPTED, Action::Open, folder_); }

    std::uint64_t file_size() const {
        struct stat status{};
        if (::fstat(descriptor_, &status) != 0) fail(errno, Action::Open, folder_);
        return static_cast<std::uint64_t>(status.st_size);
    }

    template <typename Record>
    Record read(std::uint64_t offset) const {
        Record record;
        const auto size = ::pread(descriptor_, &record, sizeof record, static_cast<off_t>(offset));
        if (size < 0) fail(errno, Action::Open, folder_);
        if (size != sizeof record) fail_as_truncated();
        return record;
    }

    /// Counts the pages past the file's end that are listed in the free list's subtree at `page`.
    std::uint64_t count_missing(std::uint64_t page, unsigned depth) const {
        if (depth == 0) return 0;
        const std::uint64_t start = page * page_size_;
        const std::uint64_t end_of_offsets = read<std::uint16_t>(start + end_of_offsets_at);
        std::uint64_t missing = 0;
        for (std::uint64_t slot = page_header_size; slot < end_of_offsets; slot += 2) {
            const std::uint64_t at = start + read<std::uint16_t>(start + slot);
            const auto node = read<Node>(at);
            missing += depth > 1 ? count_missing(node.value_size | std::uint64_t{node.flags} << 32, depth - 1)
                                 : count_missing_in_list(at + sizeof node + node.key_size, (node.flags & 1) != 0);
        }
        return missing;
    }

    /// A list is its length followed by page numbers, highest first. A long list is stored in overflow pages.
    std::uint64_t count_missing_in_list(std::uint64_t at, bool is_long) const {
        if (is_long) at = read<std::uint64_t>(at) * page_size_ + page_header_size;
        const auto length = read<std::uint64_t>(at);
        std::uint64_t missing = 0;
        while (missing < length && read<std::uint64_t>(at + 8 * (missing + 1)) >= whole_pages_) ++missing;
        return missing;
    }

    int descriptor_;
    const fs::path& folder_;
    std::uint64_t page_size_ = 0;
    std::uint64_t whole_pages_ = 0;
    Meta meta_{};
};

}  // namespace

File::File(const fs::path& path, int flags, Action action, const fs::path& folder)
    : descriptor_(::open(path.c_str(), flags | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0) fail(errno, action, folder);
}

bool install_data_file(const fs::path& folder, Action action, const std::function<void(const fs::path&)>& write) {
    std::error_code error;
    const fs::path absolute = fs::absolute(folder, error);
    check(error.value(), action, folder);
    create_durably(absolute, action, folder);

    const File folder_lock(folder, O_RDONLY | O_DIRECTORY, action, folder);
    while (::flock(folder_lock.descriptor(), LOCK_EX) != 0)
        if (errno != EINTR) fail(errno, action, folder);
    if (fs::exists(folder / data_file_name, error)) return false;

    const fs::path draft = folder / "data.mdb.draft";
    fs::remove(draft, error);
    try {
        write(draft);
        sync(draft, action, folder);
    } catch (...) {
        fs::remove(draft, error);
        throw;
    }
    fs::rename(draft, folder / data_file_name, error);
    check(error.value(), action, folder);
    sync(folder, action, folder);
    return true;
}

void check_header(const fs::path& folder) {
    const File file(folder / data_file_name, O_RDONLY, Action::Open, folder);
    [[maybe_unused]] const PageReader reads_the_header(file.descriptor(), folder);
}

void check_not_truncated(int descriptor, const fs::path& folder) {
    PageReader(descriptor, folder).check_missing_pages_are_free();
}

}  // namespace orrery::store::lmdb
