#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "core/support/large_pages.h"
#include "orrery/item_store.h"

namespace orrery::support {

class SpillFile;

/// An external merge sort of entries by key. Any number of threads add entries, each through its own `Input`, which
/// sorts them into runs and spills to a temporary file what does not fit in memory. Then one thread reads them all
/// back, merged. Entries with equal keys come back in no particular order.
class Sorter {
public:
    /// Records in memory: each is the sizes of a key and a value, followed by both.
    class Buffer {
    public:
        /// Where a record is, and the eight bytes of its key by which it is being sorted.
        struct Slot {
            std::uint64_t digits;
            const char* record;
        };

        /// Returns where to write a record of `size` bytes.
        char* allocate(std::size_t size);
        std::size_t memory() const { return used_ + slots.size() * sizeof(Slot); }

        LargeVector<Slot> slots;

    private:
        std::vector<Block> blocks_;
        char* free_ = nullptr;
        std::size_t room_ = 0;
        std::size_t used_ = 0;
    };

    class Input {
    public:
        /// The input holds at most about `memory` bytes in memory.
        Input(Sorter& sorter, std::size_t memory) : sorter_(sorter), memory_(memory) {}

        /// Adds an entry, and returns where the caller must write its value before the next call.
        char* add(std::string_view key, std::size_t value_size);
        /// Adds an entry whose value is `head` followed by `tail`.
        void add(std::string_view key, std::string_view head, std::string_view tail);

        /// The number of entries added, less those that `keep_least` has dropped.
        std::size_t count() const { return sorted_count_ + unsorted_count(); }
        /// The number of entries that are not yet in a run.
        std::size_t unsorted_count() const { return buffer_.slots.size(); }
        /// Keeps only the `count` smallest unsorted entries, and returns the greatest key among them, borrowed until
        /// the next call. `count` must be from 1 to `unsorted_count()`.
        std::string_view keep_least(std::size_t count);

        /// Call `close` or `spill` after the last `add`. `spill` writes the remaining entries to disk.
        void close() { end_run(true); }
        void spill() { end_run(false); }

    private:
        void end_run(bool stays_in_memory);

        Sorter& sorter_;
        std::size_t memory_;  ///< What is left after the runs that stayed in memory.
        Buffer buffer_;
        std::size_t sorted_count_ = 0;
    };

    Sorter();
    ~Sorter();

    /// Begins the merge, once every input is closed. With many runs of large entries it first merges some on disk,
    /// which may take long, and calls `poll` meanwhile. Without this call, `next` does the same.
    void start_merge(const std::function<void()>& poll);

    /// Moves to the next entry, once every input is closed; false after the last. It is valid until the next call.
    bool next(StoreEntry& entry);

    /// Counts the entries in memory whose keys are at most `key`. Call it before the merge.
    std::size_t count_in_memory_up_to(std::string_view key) const;

    /// The bytes that the runs hold in memory.
    std::size_t memory() const { return memory_; }
    /// The bytes that have been written to disk.
    std::uint64_t spilled() const;

private:
    class Run;
    class RunWriter;
    class Merge;

    SpillFile& file();
    void add_run(std::unique_ptr<Run> run, std::size_t memory);

    std::mutex mutex_;
    std::unique_ptr<SpillFile> file_;
    std::vector<std::unique_ptr<Run>> runs_;
    std::unique_ptr<Merge> merge_;  ///< It takes over the runs.
    std::size_t memory_ = 0;
};

}  // namespace orrery::support
