#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "orrery/item_store.h"

namespace orrery::support {

/// Sorts entries by key in bounded memory. Any number of threads add entries, each through its own `Input`; what does
/// not fit is spilled in sorted runs to a temporary file. Then one thread reads them all back, merged.
class Sorter {
public:
    /// Where a record is in memory, and the eight bytes of its key that it is being sorted by.
    struct Slot {
        std::uint64_t digits;
        std::size_t start;
    };

    class Input {
    public:
        /// Holds about `memory` bytes at most.
        Input(Sorter& sorter, std::size_t memory) : sorter_(sorter), memory_(memory) {}

        /// The value is `head` followed by `tail`.
        void add(std::string_view key, std::string_view head, std::string_view tail);
        /// Must be called after the last `add`.
        void close();

    private:
        void spill();

        Sorter& sorter_;
        std::size_t memory_;
        std::string records_;
        std::vector<Slot> slots_;
    };

    Sorter();
    ~Sorter();

    /// Moves to the next entry, once every input is closed; false after the last. Valid until the next call.
    bool next(StoreEntry& entry);

private:
    class SpillFile;
    class Run;

    SpillFile& file();
    void add_run(std::unique_ptr<Run> run);

    std::mutex mutex_;
    std::unique_ptr<SpillFile> file_;
    std::vector<std::unique_ptr<Run>> runs_;  ///< A heap, with the least key on top.
    std::unique_ptr<Run> current_;            ///< The run of the entry that was handed out last.
};

}  // namespace orrery::support
