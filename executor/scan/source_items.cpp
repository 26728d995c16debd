#include "executor/scan/source_items.h"

#include <mutex>
#include <set>

#include "core/json/checks.h"
#include "core/partition/effective_key.h"
#include "core/partition/feed_range.h"
#include "core/support/cache_line.h"
#include "executor/scan/item_ranges.h"
#include "executor/scan/pushed_filter.h"
#include "executor/scan/value_items.h"
#include "planner/predicate/analysis.h"
#include "planner/routing/public_route.h"

namespace orrery::executor {
namespace {

/// A morsel takes no more items once it has this many, or has copied this much. The items of a larger one would leave
/// the processor's cache between the reads of their paths.
constexpr std::size_t items_per_morsel = 512;
constexpr std::size_t copied_bytes_per_morsel = std::size_t{1} << 20;

/// A borrowed item is rarely in the cache, and a read of a path would wait first for its table and then for the member.
/// GCC drops a call of a function that does nothing else, unless it is inlined.
[[gnu::always_inline]] inline void prefetch(json::Value item) {
    constexpr std::size_t most_bytes = 8 * support::cache_line;
    const std::string_view bytes = item.payload();
    __builtin_prefetch(&bytes.back());
    for (std::size_t at = support::cache_line; at < std::min(bytes.size(), most_bytes); at += support::cache_line)
        __builtin_prefetch(&bytes[at]);
}

}  // namespace

/// One pass over the source. Threads take turns to fill a morsel from it, and work on their morsels side by side.
class SourceItems::Pass final : public Source {
public:
    Pass(const SourceItems& items, ScanHints hints, const ScanRequest& request, OperatorNumber number)
        : items_(items),
          hints_(std::move(hints)),
          number_(number),
          has_ended_(hints_.route.kind == RouteKind::Empty),
          reader_(has_ended_ ? nullptr : items.source_.scan(hints_)),
          first_key_(request.first_key),
          morsel_size_(std::min(request.first_batch_size, items_per_morsel)) {
        if (!has_ended_ && !reader_) refuse("the item source gave no reader");
    }

    std::unique_ptr<Reader> make_reader(Workspace& workspace) override {
        return std::make_unique<MorselReader>(*this, workspace);
    }
    std::size_t morsels_left() const override { return has_ended_ ? 0 : std::numeric_limits<std::size_t>::max(); }

private:
    class MorselReader final : public ValueReader, private ItemSink {
    public:
        MorselReader(Pass& pass, Workspace& workspace) : ValueReader(workspace, items_per_morsel), pass_(pass) {}

        std::optional<std::size_t> open_next() override {
            const Workspace::Timing timing(workspace_, pass_.number_);
            std::unique_lock lock(pass_.mutex_);
            if (pass_.has_ended_) return std::nullopt;
            fill();
            const std::size_t morsel = pass_.morsels_++;
            const std::uint64_t first_number = std::exchange(pass_.items_read_, pass_.items_read_ + values_.size()) + 1;
            lock.unlock();

            open(values_, first_number, timing);
            // A page that resumes past this morsel has no use for it.
            std::string next_key;
            bytes::append_ordered(next_key, std::uint64_t{first_number + values_.size()});
            if (next_key < pass_.first_key_) skip();
            return morsel;
        }

    private:
        void fill() {
            skip();
            values_.clear();
            copies_.clear();
            try {
                while (!pass_.has_ended_ && values_.size() < pass_.morsel_size_ &&
                       copies_.size() < copied_bytes_per_morsel) {
                    workspace_.tick();
                    pass_.has_ended_ = !pass_.reader_(*this);
                }
            } catch (...) {
                pass_.has_ended_ = true;
                throw;
            }
            pass_.morsel_size_ = std::min(4 * pass_.morsel_size_, items_per_morsel);
        }

        void add(const Json& item) override {
            if (admits(json::view(item))) values_.push_back(copies_.copy(json::view(item)));
        }
        void borrow(JsonView item) override {
            if (admits(json::from_public(item))) prefetch(values_.emplace_back(json::from_public(item)));
        }

        bool admits(json::Value item) {
            if (++offered_ % items_per_morsel == 0) workspace_.execution.check_interrupts();
            if (!item.is_object()) [[unlikely]]
                refuse("an item of a source must be an object, not {}", json::to_brief_text(item));
            return !pass_.is_confined_ || pass_.items_.is_in_scope(item);
        }

        Pass& pass_;
        json::Arena copies_{std::numeric_limits<std::size_t>::max()};
        std::vector<json::Value> values_;
        std::size_t offered_ = 0;
    };

    const SourceItems& items_;
    const bool is_confined_ = !items_.prefix_.empty() || items_.range_ != partition::Range();
    const ScanHints hints_;
    const OperatorNumber number_;
    std::atomic<bool> has_ended_;

    std::mutex mutex_;  ///< Guards what follows.
    ItemSource::Reader reader_;
    const std::string first_key_;
    std::size_t morsel_size_;
    std::size_t morsels_ = 0;
    std::uint64_t items_read_ = 0;
};

SourceItems::SourceItems(Execution& execution, const ItemSource& source, const QueryOptions& options)
    : SourceItems(execution, source, options, source.partition_key()) {}

SourceItems::SourceItems(Execution& execution, const ItemSource& source, const QueryOptions& options,
                         const std::vector<std::string>& paths)
    : execution_(execution),
      source_(source),
      is_partitioned_(!paths.empty()),
      key_(is_partitioned_ ? paths : std::vector{std::string(partition::system_key_path)}),
      prefix_(options.partition_key),
      range_(partition::to_range(key_, {}, options.range)),
      analysis_(execution),
      constraint_(planner::analyse_filters(execution.bindings, analysis_.arena)),
      route_(planner::route(execution.bindings, constraint_, key_, analysis_.arena)) {
    if (!is_partitioned_ && (!prefix_.empty() || options.range != FeedRange()))
        refuse("a query cannot be confined to a key or a range of a source that has no partition key");
    if (!options.use_routing || (!is_partitioned_ && route_.kind != RouteKind::Empty)) route_ = fan_out();
    planner::confine(route_, key_, prefix_);
}

ScanHints SourceItems::hints_for(const planner::Route& route, const planner::Constraint& constraint) const {
    ScanHints hints{planner::to_public(route, is_partitioned_ ? key_.levels() : 0), pushed_filter(constraint)};
    if (execution_.plan.reads_whole_items) return hints;
    std::set<std::string> names;
    for (const auto& path : execution_.plan.paths) names.insert(path.front().text);
    // The key decides whether an item is in scope.
    if (!prefix_.empty() || range_ != partition::Range()) {
        for (const partition::KeyPath& path : key_.paths()) names.insert(path.names.front().text);
    }
    hints.properties.emplace(names.begin(), names.end());
    return hints;
}

bool SourceItems::is_in_scope(json::Value item) const {
    const partition::KeyComponents key = key_.key_of(item);
    return key.starts_with(key_.prefix(prefix_)) && range_.contains(partition::effective_key(key_.version(), key));
}

std::unique_ptr<Source> SourceItems::scan(const ScanRequest& request) {
    return std::make_unique<Pass>(*this, hints_for(route_, constraint_), request, 0);
}

std::unique_ptr<Source> SourceItems::scan_all() {
    planner::Route everything = fan_out();
    planner::confine(everything, key_, prefix_);
    return std::make_unique<Pass>(*this, hints_for(everything, planner::Constraint::everything()), ScanRequest(),
                                  unnumbered);
}

}  // namespace orrery::executor
