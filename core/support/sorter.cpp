#include "core/support/sorter.h"

#include <algorithm>
#include <cassert>
#include <span>
#include <utility>

#include <boost/sort/pdqsort/pdqsort.hpp>

#include "core/support/bytes.h"
#include "core/support/cache_line.h"
#include "core/support/output_buffer.h"
#include "core/support/short_bytes.h"
#include "core/support/spill_file.h"

namespace orrery::support {
namespace {

using Slot = Sorter::Buffer::Slot;

/// Sorting a run cannot be interrupted, so its size bounds how long a cancelled query goes on.
constexpr std::size_t max_run_size = std::size_t{32} << 20;
/// Each run needs a buffer for the merge, so however small the budget, runs are not smaller than this.
constexpr std::size_t min_run_size = std::size_t{16} << 10;
constexpr std::size_t max_transfer_size = std::size_t{128} << 10;
/// A spilled run's read buffer is about the run's size divided by this.
constexpr std::size_t transfers_per_run = 64;
/// A merge holds a record of each spilled run, and so takes only as many runs as have this many bytes in their largest.
constexpr std::size_t max_merge_size = std::size_t{16} << 20;
constexpr std::size_t max_compared_whole = 4;
constexpr std::size_t records_prefetched = 8;

struct RecordHeader {
    std::uint32_t key_size;
    std::uint32_t value_size;
};

std::size_t record_size(const char* record) {
    const auto header = bytes::load<RecordHeader>(record);
    return sizeof header + header.key_size + header.value_size;
}

StoreEntry entry_at(const char* record) {
    const auto header = bytes::load<RecordHeader>(record);
    return {{record + sizeof header, header.key_size}, {record + sizeof header + header.key_size, header.value_size}};
}

/// Prefetches a later record, because sorted records are scattered in memory. Inlining is forced, because GCC would
/// otherwise drop the call as having no effect.
[[gnu::always_inline]] inline void prefetch_ahead(std::span<const Slot> slots, std::size_t index) {
    const char* record = slots[std::min(index + records_prefetched, slots.size() - 1)].record;
    __builtin_prefetch(record);
    __builtin_prefetch(record + cache_line);
}

/// Takes slots whose keys agree in their first `depth` bytes. Sets their digits to the eight bytes from the first one
/// in which the keys differ, and returns the depth after those. Returns 0 if a key ends within them.
std::size_t load_digits(std::span<Slot> slots, std::size_t depth) {
    std::string_view common = entry_at(slots.front().record).key.substr(depth);
    for (std::size_t i = 0; i < slots.size() && !common.empty(); ++i) {
        prefetch_ahead(slots, i);
        const std::string_view rest = entry_at(slots[i].record).key.substr(depth, common.size());
        if (!bytes::equal(rest, common)) common = {common.begin(), std::ranges::mismatch(common, rest).in1};
    }
    depth += common.size();
    bool has_short_key = false;
    for (Slot& slot : slots) {
        const std::string_view rest = entry_at(slot.record).key.substr(depth, sizeof slot.digits);
        slot.digits = bytes::lead(rest);
        has_short_key |= rest.size() < sizeof slot.digits;
    }
    return has_short_key ? 0 : depth + sizeof(Slot::digits);
}

bool has_lesser_key(const Slot& left, const Slot& right) {
    return entry_at(left.record).key < entry_at(right.record).key;
}

/// Keys tend to be long and to share a prefix, and comparing two misses the cache. So this sorts by the first eight
/// bytes in which they differ, and then sorts each group of ties in the same way.
void sort_records(std::span<Slot> slots, std::size_t depth = 0, std::size_t rounds_left = 32) {
    if (slots.size() <= max_compared_whole || rounds_left == 0)
        return std::sort(slots.begin(), slots.end(), has_lesser_key);

    depth = load_digits(slots, depth);
    boost::sort::pdqsort_branchless(slots.begin(), slots.end(),
                                    [](const Slot& left, const Slot& right) { return left.digits < right.digits; });
    for (auto ties = slots.begin(), end = ties; ties != slots.end(); ties = end) {
        end = std::find_if(ties, slots.end(), [&](const Slot& slot) { return slot.digits != ties->digits; });
        if (end - ties > 1) sort_records({ties, end}, depth, depth == 0 ? 0 : rounds_left - 1);
    }
}

}  // namespace

/// Reads sorted records, from memory or from a part of the file.
class Sorter::Run {
public:
    explicit Run(Buffer buffer) : buffer_(std::move(buffer)) {}
    Run(const SpillFile& file, std::uint64_t begin, std::uint64_t end, std::size_t largest)
        : largest_record(largest),
          file_(&file),
          offset_(begin),
          end_(end),
          transfer_size_(std::min<std::size_t>((end - begin) / transfers_per_run, max_transfer_size)) {}

    const StoreEntry& entry() const { return entry_; }
    /// The bytes on disk that are still to be read.
    std::uint64_t spilled() const { return end_ - offset_; }

    std::size_t count_in_memory_up_to(std::string_view key) const {
        const auto end = std::ranges::partition_point(
            buffer_.slots, [&](const Slot& slot) { return entry_at(slot.record).key <= key; });
        return static_cast<std::size_t>(end - buffer_.slots.begin());
    }

    bool advance() {
        if (file_ == nullptr) {
            if (next_ == buffer_.slots.size()) return false;
            prefetch_ahead(buffer_.slots, next_);
            entry_ = entry_at(buffer_.slots[next_++].record);
            return true;
        }
        if (next_ == window_.size() && offset_ == end_) return false;
        read_ahead(sizeof(RecordHeader));
        read_ahead(record_size(&window_.view()[next_]));
        entry_ = entry_at(&window_.view()[next_]);
        next_ += record_size(&window_.view()[next_]);
        return true;
    }

    const std::size_t largest_record = 0;  ///< It is 0 for a run in memory.

private:
    /// Makes sure that the window has `size` bytes from `next_` on.
    void read_ahead(std::size_t size) {
        if (window_.size() - next_ >= size) return;
        offset_ -= window_.size() - next_;
        const std::size_t count = std::min<std::uint64_t>(std::max(size, transfer_size_), end_ - offset_);
        window_.truncate(0);
        file_->read(offset_, window_.reserve(count), count);
        window_.advance(count);
        offset_ += count;
        next_ = 0;
    }

    Buffer buffer_;
    OutputBuffer window_;
    std::size_t next_ = 0;  ///< An index of the buffer's slots, or an offset in the window.
    const SpillFile* file_ = nullptr;
    std::uint64_t offset_ = 0;
    std::uint64_t end_ = 0;
    std::size_t transfer_size_ = 0;
    StoreEntry entry_;
};

/// Writes sorted records of `size` bytes in all to the file.
class Sorter::RunWriter {
public:
    RunWriter(SpillFile& file, std::uint64_t size) : file_(file), begin_(file.allocate(size)) {}

    void write(const char* record) {
        largest_ = std::max(largest_, record_size(record));
        pending_.append({record, record_size(record)});
        if (pending_.size() >= max_transfer_size) flush();
    }

    std::unique_ptr<Run> finish() {
        flush();
        return std::make_unique<Run>(file_, begin_, end_, largest_);
    }

private:
    void flush() {
        file_.write(std::exchange(end_, end_ + pending_.size()), pending_.view());
        pending_.truncate(0);
    }

    SpillFile& file_;
    const std::uint64_t begin_;
    std::uint64_t end_ = begin_;
    std::size_t largest_ = 0;
    OutputBuffer pending_;
};

/// Reads several runs as one.
class Sorter::Merge {
public:
    explicit Merge(std::vector<std::unique_ptr<Run>> runs) : heap_(std::move(runs)) {
        for (const std::unique_ptr<Run>& run : heap_) run->advance();
        // A sorted array is already a valid min-heap.
        std::ranges::sort(heap_, {}, [](const std::unique_ptr<Run>& run) { return run->entry().key; });
    }

    bool next(StoreEntry& entry) {
        if (std::exchange(has_begun_, true) && !heap_.empty()) {
            if (!heap_.front()->advance()) {
                std::swap(heap_.front(), heap_.back());
                heap_.pop_back();
            }
            sift_down();
        }
        if (heap_.empty()) return false;
        entry = heap_.front()->entry();
        return true;
    }

private:
    /// Restores the heap after the run on top has changed.
    void sift_down() {
        const auto key = [&](std::size_t run) { return heap_[run]->entry().key; };
        for (std::size_t parent = 0, child = 1; child < heap_.size(); parent = child, child = 2 * child + 1) {
            if (child + 1 < heap_.size() && std::is_lt(bytes::compare(key(child + 1), key(child)))) ++child;
            if (std::is_lteq(bytes::compare(key(parent), key(child)))) return;
            std::swap(heap_[parent], heap_[child]);
        }
    }

    std::vector<std::unique_ptr<Run>> heap_;  ///< The least key is on top.
    bool has_begun_ = false;
};

char* Sorter::Buffer::allocate(std::size_t size) {
    if (size > room_) {
        room_ = std::max(
            size, used_ >= large_page_size ? large_page_size : std::clamp<std::size_t>(used_ / 2, 1 << 10, 256 << 10));
        free_ = blocks_.emplace_back(make_block(room_)).get();
    }
    room_ -= size;
    used_ += size;
    slots.push_back({0, free_});
    return std::exchange(free_, free_ + size);
}

char* Sorter::Input::add(std::string_view key, std::size_t value_size) {
    if (buffer_.memory() >= std::clamp(memory_, min_run_size, max_run_size)) {
        // A run stays in memory only if there is still room for another run of full size.
        end_run(buffer_.memory() + max_run_size <= memory_);
    }
    const RecordHeader header{static_cast<std::uint32_t>(key.size()), static_cast<std::uint32_t>(value_size)};
    char* record = buffer_.allocate(sizeof header + key.size() + value_size);
    bytes::store(record, header);
    return bytes::copy(key, record + sizeof header);
}

void Sorter::Input::add(std::string_view key, std::string_view head, std::string_view tail) {
    bytes::copy(tail, bytes::copy(head, add(key, head.size() + tail.size())));
}

std::string_view Sorter::Input::keep_least(std::size_t count) {
    assert(count > 0 && count <= unsorted_count());
    const std::span<Slot> slots = buffer_.slots;
    load_digits(slots, 0);
    std::ranges::nth_element(slots, slots.begin() + static_cast<std::ptrdiff_t>(count - 1),
                             [](const Slot& left, const Slot& right) {
                                 if (left.digits != right.digits) return left.digits < right.digits;
                                 return has_lesser_key(left, right);
                             });
    Buffer kept;
    kept.slots.reserve(slots.size());
    for (std::size_t i = 0; i < count; ++i) {
        prefetch_ahead(slots, i);
        const std::size_t size = record_size(slots[i].record);
        std::copy_n(slots[i].record, size, kept.allocate(size));
    }
    buffer_ = std::move(kept);
    return entry_at(buffer_.slots.back().record).key;
}

void Sorter::Input::end_run(bool stays_in_memory) {
    Buffer buffer = std::exchange(buffer_, {});
    if (buffer.slots.empty()) return;
    sort_records(buffer.slots);
    sorted_count_ += buffer.slots.size();
    if (const std::size_t size = buffer.memory(); stays_in_memory) {
        memory_ -= std::min(size, memory_);
        return sorter_.add_run(std::make_unique<Run>(std::move(buffer)), size);
    }

    const std::size_t size = buffer.memory() - buffer.slots.size() * sizeof(Slot);
    RunWriter writer(sorter_.file(), size);
    for (std::size_t i = 0; i < buffer.slots.size(); ++i) {
        prefetch_ahead(buffer.slots, i);
        writer.write(buffer.slots[i].record);
    }
    sorter_.add_run(writer.finish(), size / transfers_per_run);
}

Sorter::Sorter() = default;
Sorter::~Sorter() = default;

void Sorter::start_merge(const std::function<void()>& poll) {
    const auto merge_on_disk = [&](std::vector<std::unique_ptr<Run>> runs) {
        std::uint64_t size = 0;
        for (const std::unique_ptr<Run>& run : runs) size += run->spilled();
        RunWriter writer(*file_, size);
        Merge merge(std::move(runs));
        for (StoreEntry entry; merge.next(entry); poll()) writer.write(entry.key.data() - sizeof(RecordHeader));
        return writer.finish();
    };
    // The runs are a queue, and each merged run joins its end, so a record is merged a logarithmic number of times.
    std::vector<std::unique_ptr<Run>> in_memory;
    std::vector<std::unique_ptr<Run>> taken;
    std::size_t size = 0;
    for (std::size_t i = 0; i < runs_.size(); ++i) {
        if (taken.size() > 1 && size + runs_[i]->largest_record > max_merge_size) {
            runs_.push_back(merge_on_disk(std::exchange(taken, {})));
            size = 0;
        }
        size += runs_[i]->largest_record;
        (runs_[i]->largest_record > 0 ? taken : in_memory).push_back(std::move(runs_[i]));
    }
    runs_.clear();
    std::ranges::move(in_memory, std::back_inserter(taken));
    merge_ = std::make_unique<Merge>(std::move(taken));
}

bool Sorter::next(StoreEntry& entry) {
    if (!merge_) start_merge([] {});
    return merge_->next(entry);
}

std::size_t Sorter::count_in_memory_up_to(std::string_view key) const {
    std::size_t count = 0;
    for (const std::unique_ptr<Run>& run : runs_) count += run->count_in_memory_up_to(key);
    return count;
}

std::uint64_t Sorter::spilled() const {
    return file_ ? file_->size() : 0;
}

SpillFile& Sorter::file() {
    const std::scoped_lock lock(mutex_);
    if (!file_) file_ = std::make_unique<SpillFile>();
    return *file_;
}

void Sorter::add_run(std::unique_ptr<Run> run, std::size_t memory) {
    const std::scoped_lock lock(mutex_);
    runs_.push_back(std::move(run));
    memory_ += memory;
}

}  // namespace orrery::support
