#pragma once

#include <istream>
#include <mutex>

#include "core/json/files/item_blocks.h"
#include "executor/scan/item_source.h"
#include "store/format/key_layout.h"

namespace orrery::support {
class SpillFile;
}

namespace orrery::executor {

/// A file of items that queries read in place. Safe to share between threads.
class ItemFile {
public:
    /// Without a stream, `name` is the path of the file. A stream is borrowed.
    ItemFile(std::string name, std::istream* stream);
    ~ItemFile();

    const std::string& name() const { return name_; }

    /// Reads the file from its start. A pipe can be read only once, so if `will_reopen` it is first copied to disk.
    std::unique_ptr<std::istream> open(bool will_reopen);

private:
    std::string name_;
    std::istream* stream_;
    std::mutex mutex_;
    std::unique_ptr<support::SpillFile> copy_;
    std::uint64_t copy_size_ = 0;
};

/// The container that a file stands in for.
struct FileRules {
    const store::KeyLayout& layout;
    /// Items whose effective keys lie outside it are passed over.
    partition::Range scope;
    /// So are those off the route, except by `scan_all`. The ranges are sorted.
    std::span<const store::KeyRange> route;
    /// Whether the items must have ids and keys that it would accept.
    bool are_enforced;
};

/// The items of a file, as they are written there and in its order. Threads parse blocks of it side by side, and keep
/// only the paths that the plan reads. All of the file is checked, even where the query needs only its start.
class FileItems final : public ItemSource {
public:
    /// The arguments that are references must outlive it. `is_read_again` says that other queries will follow.
    FileItems(Execution& execution, ItemFile& file, FileRules rules, bool is_read_again);
    ~FileItems() override;

    std::unique_ptr<Source> scan(const ScanRequest& request) override;
    std::unique_ptr<Source> scan_all() override;
    void finish() override;

private:
    class Pass;
    class BlockSource;

    Execution& execution_;
    ItemFile& file_;
    const FileRules rules_;
    const bool is_read_again_;
    json::PathSelection paths_;
    std::shared_ptr<Pass> last_pass_;
};

}  // namespace orrery::executor
