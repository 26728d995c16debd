#include "executor/scan/file_items.h"

#include <condition_variable>
#include <filesystem>
#include <list>

#include <fmt/core.h>

#include "core/json/checks.h"
#include "core/support/sorter.h"
#include "core/support/spill_file.h"
#include "executor/scan/value_items.h"
#include "planner/physical/operators.h"
#include "store/write/incoming_item.h"

namespace orrery::executor {
namespace {

constexpr std::size_t copy_chunk_size = std::size_t{256} << 10;
/// An item's number is that of its block, and below it these bits for its place in the block.
constexpr int bits_for_place = 24;
/// The keys of the items are sorted to find two that are the same, in this much memory for each thread.
constexpr std::size_t memory_for_keys = std::size_t{16} << 20;

/// Reads the first `size` bytes of a SpillFile.
class CopyStream final : private std::streambuf, public std::istream {
public:
    CopyStream(const support::SpillFile& file, std::uint64_t size) : std::istream(this), file_(file), size_(size) {}

private:
    std::streambuf::int_type underflow() override {
        chunk_.resize(std::min<std::uint64_t>(copy_chunk_size, size_ - offset_));
        if (chunk_.empty()) return std::streambuf::traits_type::eof();
        file_.read(std::exchange(offset_, offset_ + chunk_.size()), chunk_.data(), chunk_.size());
        setg(chunk_.data(), chunk_.data(), chunk_.data() + chunk_.size());
        return std::streambuf::traits_type::to_int_type(chunk_.front());
    }

    const support::SpillFile& file_;
    std::uint64_t size_;
    std::uint64_t offset_ = 0;
    std::string chunk_;
};

}  // namespace

ItemFile::ItemFile(std::string name, std::istream* stream) : name_(std::move(name)), stream_(stream) {}
ItemFile::~ItemFile() = default;

std::unique_ptr<std::istream> ItemFile::open(bool will_reopen) {
    const std::scoped_lock lock(mutex_);
    if (copy_) return std::make_unique<CopyStream>(*copy_, copy_size_);
    std::unique_ptr<std::istream> input =
        stream_ != nullptr ? std::make_unique<std::istream>(stream_->rdbuf()) : json::open_item_file(name_);
    if (!will_reopen || (stream_ == nullptr && std::filesystem::is_regular_file(name_))) return input;

    copy_ = std::make_unique<support::SpillFile>();
    for (std::string chunk(copy_chunk_size, '\0'); input->read(chunk.data(), std::ssize(chunk)).gcount() > 0;) {
        const auto size = static_cast<std::size_t>(input->gcount());
        copy_->write(std::exchange(copy_size_, copy_size_ + size), {chunk.data(), size});
    }
    return std::make_unique<CopyStream>(*copy_, copy_size_);
}

/// One reading of the file, from its start to its end.
class FileItems::Pass {
public:
    Pass(const FileItems& items, std::unique_ptr<std::istream> input, bool is_routed)
        : items_(items), is_routed_(is_routed), input_(std::move(input)), blocks_(*input_, items.file_.name()) {}

    /// What one thread needs for its blocks.
    struct Parser {
        json::ItemBlock block;
        json::Arena arena{std::numeric_limits<std::size_t>::max()};
        std::vector<json::Value> items;
        std::vector<std::uint64_t> lines;
        std::optional<store::ItemChecker> checker;
        support::Sorter::Input* keys = nullptr;
    };

    bool has_ended() const { return has_ended_; }

    /// Takes the next block, and leaves its items in `parser`. Returns the block's number, or nothing at the end.
    std::optional<std::size_t> parse_next(Parser& parser) {
        std::unique_lock lock(mutex_);
        if (has_ended_) return std::nullopt;
        const std::size_t number = blocks_read_++;
        try {
            has_ended_ = !blocks_.read(parser.block);
            if (items_.rules_.are_enforced && parser.keys == nullptr)
                parser.keys = &key_inputs_.emplace_back(keys_, memory_for_keys);
            lock.unlock();
            parser.arena.clear();
            blocks_.parse(parser.block, items_.paths_, parser.arena, parser.items, parser.lines);
            items_.rules_.are_enforced ? apply_rules(parser) : apply_scope(parser);
            lock.lock();
        } catch (...) {
            if (!lock) lock.lock();
            throw_first_fault(number, lock);
        }
        ++blocks_done_;
        block_is_done_.notify_all();
        if (items_.rules_.are_enforced && !fault_ && has_ended_ && blocks_done_ == blocks_read_) refuse_repeated_keys();
        return number;
    }

private:
    /// Takes the current exception for the block's fault, and waits to see whether an earlier block has one too.
    [[noreturn]] void throw_first_fault(std::size_t block, std::unique_lock<std::mutex>& lock) {
        has_ended_ = true;
        if (!fault_ || block < faulty_block_)
            std::tie(fault_, faulty_block_) = std::pair(std::current_exception(), block);
        ++blocks_done_;
        block_is_done_.notify_all();
        block_is_done_.wait(lock, [&] { return blocks_done_ == blocks_read_; });
        std::rethrow_exception(fault_);
    }

    /// Without rules the items have no key, and so all lie in one logical partition.
    void apply_scope(Parser& parser) const {
        const auto& layout = items_.rules_.layout;
        std::string prefix;
        layout.append_partition_prefix(layout.definition().key_of(json::Value::empty(json::Tag::Object)), prefix);
        if (!items_.rules_.scope.contains(layout.effective_key_of(prefix))) parser.items.clear();
    }

    void apply_rules(Parser& parser) const {
        const auto& [layout, scope, route, are_enforced] = items_.rules_;
        if (!parser.checker) parser.checker.emplace(layout, store::ItemChecker::MissingId::Generate);
        std::size_t kept = 0;
        for (std::size_t i = 0; i < parser.items.size(); ++i) {
            std::string_view key;
            try {
                key = parser.checker->check(parser.items[i]).key;
            } catch (const Error& cause) {
                throw blocks_.error_at(parser.lines[i], cause);
            }
            if (const json::Value id = parser.items[i].member("id"); id.is_defined())
                parser.keys->add(key, {reinterpret_cast<const char*>(&parser.lines[i]), sizeof(std::uint64_t)},
                                 id.as_string());
            const auto range = std::ranges::upper_bound(route, key, std::less<>(), &store::KeyRange::end);
            if (is_routed_ ? range != route.end() && range->contains(key)
                           : scope.contains(layout.effective_key_of(key)))
                parser.items[kept++] = parser.items[i];
        }
        parser.items.resize(kept);
    }

    void refuse_repeated_keys() {
        for (support::Sorter::Input& input : key_inputs_) input.close();
        std::string previous;
        std::uint64_t previous_line = 0;
        for (StoreEntry entry; keys_.next(entry); previous = entry.key) {
            const auto line = bytes::take<std::uint64_t>(entry.value);
            if (entry.key == previous) {
                const std::string cause =
                    fmt::format("an item with the id {} already exists in its logical partition, on line {}",
                                quote(entry.value), std::min(line, previous_line));
                throw blocks_.error_at(std::max(line, previous_line), Error(Status::Conflict, cause));
            }
            previous_line = line;
        }
    }

    const FileItems& items_;
    const bool is_routed_;
    const std::unique_ptr<std::istream> input_;
    std::mutex mutex_;
    json::ItemBlocks blocks_;
    std::atomic<bool> has_ended_ = false;
    std::size_t blocks_read_ = 0;
    std::size_t blocks_done_ = 0;
    std::condition_variable block_is_done_;
    std::exception_ptr fault_;
    std::size_t faulty_block_ = 0;
    support::Sorter keys_;
    std::list<support::Sorter::Input> key_inputs_;
};

/// Each morsel is a block of the file.
class FileItems::BlockSource final : public Source {
public:
    BlockSource(std::shared_ptr<Pass> pass, OperatorNumber number) : pass_(std::move(pass)), number_(number) {}

    std::unique_ptr<Reader> make_reader(Workspace& workspace) override {
        return std::make_unique<BlockReader>(*this, workspace);
    }
    std::size_t morsels_left() const override {
        return pass_->has_ended() ? 0 : std::numeric_limits<std::size_t>::max();
    }

private:
    class BlockReader final : public Reader {
    public:
        BlockReader(BlockSource& source, Workspace& workspace) : source_(source), workspace_(workspace) {}

        std::optional<std::size_t> open_next() override {
            const Workspace::Timing timing(workspace_, source_.number_);
            const std::optional<std::size_t> block = source_.pass_->parse_next(parser_);
            if (!block) return std::nullopt;
            next_ = 0;
            items_.set(parser_.items.data(), (std::uint64_t{*block} << bits_for_place) + 1);
            timing.add_rows(parser_.items.size());
            workspace_.execution.counters.items_read += parser_.items.size();
            workspace_.execution.counters.items_fetched += parser_.items.size();
            return block;
        }

        Batch* next() override {
            const Selection entries = Selection::range(next_, std::min(max_batch_rows, parser_.items.size() - next_));
            if (entries.empty()) return nullptr;
            next_ += entries.size();
            workspace_.arena.clear();
            batch_.emplace(entries.size(), ++serial_).bind(item_slot, {.documents = &items_, .entries = entries});
            return &*batch_;
        }

    private:
        BlockSource& source_;
        Workspace& workspace_;
        Pass::Parser parser_;
        ValueItems items_;
        std::size_t next_ = 0;
        std::optional<Batch> batch_;
        std::uint64_t serial_ = 0;
    };

    std::shared_ptr<Pass> pass_;
    OperatorNumber number_;
};

FileItems::FileItems(Execution& execution, ItemFile& file, FileRules rules, bool is_read_again)
    : execution_(execution),
      file_(file),
      rules_(std::move(rules)),
      is_read_again_(is_read_again || execution.plan.ranking) {
    if (execution.plan.reads_whole_items) paths_.add({});
    for (const auto& path : execution.plan.paths) paths_.add(path);
    if (!rules_.are_enforced) return;
    paths_.add(std::array{json::PropertyName("id")});
    for (const partition::KeyPath& path : rules_.layout.definition().paths()) paths_.add(path.names);
}

FileItems::~FileItems() = default;

std::unique_ptr<Source> FileItems::scan(const ScanRequest& /*request*/) {
    last_pass_ = std::make_shared<Pass>(*this, file_.open(is_read_again_), true);
    return std::make_unique<BlockSource>(last_pass_, 0);
}

std::unique_ptr<Source> FileItems::scan_all() {
    return std::make_unique<BlockSource>(std::make_shared<Pass>(*this, file_.open(is_read_again_), false), unnumbered);
}

void FileItems::finish() {
    if (!last_pass_) scan({});
    std::vector<Pass::Parser> parsers(execution_.threads);
    share_morsels(execution_, BlockSource(last_pass_, unnumbered),
                  [&](std::size_t thread) { return last_pass_->parse_next(parsers[thread]).has_value(); });
}

}  // namespace orrery::executor
