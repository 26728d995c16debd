#include "core/support/sorter.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <span>
#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "core/support/bytes.h"
#include "core/support/output_buffer.h"
#include "orrery/error.h"

namespace orrery::support {
namespace {

constexpr std::size_t transfer_size = std::size_t{128} << 10;
constexpr std::size_t max_compared_whole = 4;
constexpr std::size_t records_prefetched = 8;

/// A record is this, the key and the value.
struct Sizes {
    std::uint32_t key;
    std::uint32_t value;
};

std::size_t record_size(const char* record) {
    const auto sizes = bytes::load<Sizes>(record);
    return sizeof sizes + sizes.key + sizes.value;
}

StoreEntry entry_at(const char* record) {
    const auto sizes = bytes::load<Sizes>(record);
    return {{record + sizeof sizes, sizes.key}, {record + sizeof sizes + sizes.key, sizes.value}};
}

/// Sorted records lie all over memory. Inlined by force, or GCC drops the call as one that has no effect.
[[gnu::always_inline]] inline void prefetch_ahead(const std::string& records, std::span<const Sorter::Slot> slots,
                                                  std::size_t index) {
    constexpr std::size_t cache_line = 64;
    const std::size_t start = slots[std::min(index + records_prefetched, slots.size() - 1)].start;
    const std::size_t end = std::min(start + 8 * cache_line, records.size());
    for (std::size_t at = start; at < end; at += cache_line) __builtin_prefetch(&records[at]);
}

/// Sorts records whose keys agree in their first `depth` bytes. Keys are long and begin alike, and comparing two misses
/// the cache. So it sorts by the first eight bytes in which they differ, and then each group of ties likewise.
void sort_records(const char* records, std::span<Sorter::Slot> slots, std::size_t depth = 0) {
    using Slot = Sorter::Slot;
    if (slots.size() < 2) return;
    const auto rest_of = [&](const Slot& slot) { return entry_at(records + slot.start).key.substr(depth); };
    const auto sort_whole = [&] { std::ranges::sort(slots, {}, rest_of); };
    if (slots.size() <= max_compared_whole) return sort_whole();

    std::string_view common = rest_of(slots.front());
    for (const Slot& slot : slots) {
        while (!rest_of(slot).starts_with(common)) common.remove_suffix(1);
    }
    depth += common.size();
    for (Slot& slot : slots) {
        const std::string_view rest = rest_of(slot);
        if (rest.size() < sizeof slot.digits) return sort_whole();
        slot.digits = bytes::load_ordered<std::uint64_t>(rest.data());
    }
    std::ranges::sort(slots, {}, &Slot::digits);
    for (auto ties = slots.begin(), end = ties; ties != slots.end(); ties = end) {
        end = std::find_if(ties, slots.end(), [&](const Slot& slot) { return slot.digits != ties->digits; });
        sort_records(records, {ties, end}, depth + sizeof ties->digits);
    }
}

}  // namespace

/// Has no name, so it goes when the process does.
class Sorter::SpillFile {
public:
    SpillFile() {
        const char* folder = std::getenv("TMPDIR");
        folder_ = folder != nullptr && *folder != '\0' ? folder : "/tmp";
        std::string path = folder_ + "/orrery-sort-XXXXXX";
        descriptor_ = ::mkostemp(path.data(), O_CLOEXEC);
        if (descriptor_ < 0) fail_with_errno();
        ::unlink(path.c_str());
    }
    SpillFile(const SpillFile&) = delete;
    ~SpillFile() { ::close(descriptor_); }

    /// Returns where `size` bytes may be written.
    std::uint64_t allocate(std::uint64_t size) { return end_.fetch_add(size); }
    void write(std::uint64_t at, std::string_view bytes) const { transfer(::pwrite, at, bytes.data(), bytes.size()); }
    void read(std::uint64_t at, char* out, std::size_t size) const { transfer(::pread, at, out, size); }

private:
    template <typename Call, typename Byte>
    void transfer(Call call, std::uint64_t at, Byte* bytes, std::size_t size) const {
        for (std::size_t done = 0; done < size;) {
            const ssize_t count = call(descriptor_, bytes + done, size - done, static_cast<off_t>(at + done));
            if (count <= 0 && errno != EINTR) fail_with_errno();
            done += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
        }
    }

    [[noreturn]] void fail_with_errno() const {
        const std::error_code cause(errno, std::generic_category());
        throw Error(Status::InsufficientStorage,
                    fmt::format("cannot use a temporary file in {} to sort the items: {}", folder_, cause.message()),
                    {.hint = "set TMPDIR to a folder with room for a copy of the items"});
    }

    std::string folder_;
    int descriptor_ = -1;
    std::atomic<std::uint64_t> end_ = 0;
};

/// Reads sorted records: from memory, or from a stretch of the file.
class Sorter::Run {
public:
    Run(std::string records, std::vector<Slot> slots) : records_(std::move(records)), slots_(std::move(slots)) {}
    Run(const SpillFile& file, std::uint64_t begin, std::uint64_t end) : file_(&file), at_(begin), end_(end) {}

    const StoreEntry& entry() const { return entry_; }

    bool advance() {
        if (file_ == nullptr) {
            if (next_ == slots_.size()) return false;
            prefetch_ahead(records_, slots_, next_);
            entry_ = entry_at(&records_[slots_[next_++].start]);
            return true;
        }
        if (next_ == buffer_.size() && at_ == end_) return false;
        have(sizeof(Sizes));
        have(record_size(&buffer_.view()[next_]));
        entry_ = entry_at(&buffer_.view()[next_]);
        next_ += record_size(&buffer_.view()[next_]);
        return true;
    }

    static bool comes_later(const std::unique_ptr<Run>& left, const std::unique_ptr<Run>& right) {
        return left->entry_.key > right->entry_.key;
    }

private:
    /// Makes sure that the buffer has `size` bytes from `next_` on.
    void have(std::size_t size) {
        if (buffer_.size() - next_ >= size) return;
        at_ -= buffer_.size() - next_;
        const std::size_t count = std::min<std::uint64_t>(std::max(size, transfer_size), end_ - at_);
        buffer_.truncate(0);
        file_->read(at_, buffer_.reserve(count), count);
        buffer_.advance(count);
        at_ += count;
        next_ = 0;
    }

    std::string records_;
    std::vector<Slot> slots_;
    OutputBuffer buffer_;
    std::size_t next_ = 0;  ///< In `slots_`, or for a file in `buffer_`.
    const SpillFile* file_ = nullptr;
    std::uint64_t at_ = 0;
    std::uint64_t end_ = 0;
    StoreEntry entry_;
};

void Sorter::Input::add(std::string_view key, std::string_view head, std::string_view tail) {
    const Sizes sizes{static_cast<std::uint32_t>(key.size()), static_cast<std::uint32_t>(head.size() + tail.size())};
    if (!slots_.empty() && records_.size() + sizeof sizes + sizes.key + sizes.value > memory_) spill();
    if (slots_.empty()) records_.reserve(memory_);
    slots_.push_back({.start = records_.size()});
    bytes::append(records_, sizes);
    records_.append(key).append(head).append(tail);
}

void Sorter::Input::close() {
    sort_records(records_.data(), slots_);
    sorter_.add_run(std::make_unique<Run>(std::move(records_), std::move(slots_)));
}

void Sorter::Input::spill() {
    sort_records(records_.data(), slots_);
    SpillFile& file = sorter_.file();
    const std::uint64_t begin = file.allocate(records_.size());
    std::uint64_t end = begin;
    OutputBuffer pending;
    for (std::size_t i = 0; i < slots_.size(); ++i) {
        prefetch_ahead(records_, slots_, i);
        const char* record = &records_[slots_[i].start];
        pending.append({record, record_size(record)});
        if (pending.size() < transfer_size && i + 1 < slots_.size()) continue;
        file.write(end, pending.view());
        end += pending.size();
        pending.truncate(0);
    }
    sorter_.add_run(std::make_unique<Run>(file, begin, end));
    records_.clear();
    slots_.clear();
}

Sorter::Sorter() = default;
Sorter::~Sorter() = default;

bool Sorter::next(StoreEntry& entry) {
    if (current_ && current_->advance()) {
        runs_.push_back(std::move(current_));
        std::push_heap(runs_.begin(), runs_.end(), Run::comes_later);
    }
    if (runs_.empty()) return false;
    std::pop_heap(runs_.begin(), runs_.end(), Run::comes_later);
    current_ = std::move(runs_.back());
    runs_.pop_back();
    entry = current_->entry();
    return true;
}

Sorter::SpillFile& Sorter::file() {
    const std::scoped_lock lock(mutex_);
    if (!file_) file_ = std::make_unique<SpillFile>();
    return *file_;
}

void Sorter::add_run(std::unique_ptr<Run> run) {
    if (!run->advance()) return;
    const std::scoped_lock lock(mutex_);
    runs_.push_back(std::move(run));
    std::push_heap(runs_.begin(), runs_.end(), Run::comes_later);
}

}  // namespace orrery::support
