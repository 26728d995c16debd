// A query on a container: take a snapshot, bind the plan, and read the items on its route.

#include <algorithm>

#include "core/partition/effective_key.h"
#include "core/partition/feed_range.h"
#include "core/partition/request_charge.h"
#include "engine/explain.h"
#include "engine/items_loaded.h"
#include "engine/partition_page.h"
#include "engine/rows.h"
#include "engine/scope.h"
#include "engine/state.h"
#include "executor/scan/container_items.h"
#include "executor/scan/file_items.h"
#include "planner/explain/cautions.h"
#include "planner/physical/operators.h"
#include "store/write/time_to_live.h"

namespace orrery {
namespace {

class ContainerQuery final : public Rows::Source {
public:
    ContainerQuery(std::shared_ptr<engine::ContainerState> container, const PartitionKey& scope, const Query& query,
                   const Parameters& parameters, const QueryOptions& options, const engine::QueryContext& context)
        : Source(options),
          container_(std::move(container)),
          own_snapshot_(context.transaction == nullptr
                            ? account().store->deferred_snapshot([this] { interrupts_.check(); })
                            : nullptr),
          description_(container_->items.describe(snapshot(context))),
          prefix_(engine::narrower_of(description_->key(), scope, options.partition_key)),
          items_(bind(query, parameters, options, host(context)), view_of_container(options, context, prefix_),
                 options.use_routing),
          file_(open_file()),
          token_text_(context.token_text),
          is_in_transaction_(!own_snapshot_),
          time_limit_(options.time_limit),
          partitions_on_route_(items_.ranges().partition_count()),
          retrieval_(context.retrieval) {
        if (context.refuses_as_the_service) {
            const json::Value policy = json::view(description_->properties.definition).member("indexingPolicy");
            planner::refuse_as_the_service(*plan_, policy, /*spans_partitions=*/false);
        }
        executor::Paging pages = paging(options);
        if (context.pages_by_partition && engine::goes_item_by_item(query))
            token_for_the_rest_ = engine::narrow_to_one_partition(items_, pages, *bindings_);
        read(file_ ? static_cast<executor::ItemScanner&>(*file_) : items_, std::move(pages));
        if (!own_snapshot_) return;
        for (const auto partitions : items_.ranges().partitions) account().throttle.admit(*description_, partitions);
        if (own_snapshot_->is_remote()) container_->pin(*own_snapshot_, keys_to_read());
    }

    ~ContainerQuery() override { finish(); }

    Explanation explain() const override { return engine::explain(*bindings_, *description_, prefix_); }

private:
    engine::AccountState& account() const { return *container_->account; }

    const StoreSnapshot& snapshot(const engine::QueryContext& context) const {
        return own_snapshot_ ? *own_snapshot_ : engine::Access::snapshot(*context.transaction);
    }

    Host host(const engine::QueryContext& context) const {
        const auto find_function = [this, &context](const std::string& name) {
            UserFunction function = context.find_function ? context.find_function(name) : UserFunction();
            return function ? function : account().functions.find(name);
        };
        return {json::view(description_->properties.definition), find_function, [this] { return account().clock(); },
                own_snapshot_ != nullptr};
    }

    /// Full-text scores need the statistics of all items in scope, whatever the route.
    std::vector<store::KeyRange> keys_to_read() const {
        const auto* rank = plan_->physical->find<planner::Rank>();
        const auto is_full_text = [](const auto& scorer) { return static_cast<bool>(scorer.search_terms); };
        if (rank == nullptr || std::ranges::none_of(rank->ranking.scorers, is_full_text)) return items_.ranges().keys;
        return {description_->layout.item_keys(items_.view().scope)};
    }

    executor::ContainerView view_of_container(const QueryOptions& options, const engine::QueryContext& context,
                                              const PartitionKey& prefix) const {
        // Tiles do not reflect a transaction's writes until it commits, so a query in a transaction cannot use them.
        const bool reads_tiles = options.use_index && own_snapshot_ && account().store->has_global_transactions();
        return {.snapshot = &snapshot(context),
                .container = description_.get(),
                .scope = partition::to_range(description_->key(), prefix, options.range),
                .now = store::to_seconds(account().clock()),
                .tile_upkeep = reads_tiles ? &account().upkeep : nullptr,
                .prefix = &prefix};
    }

    std::unique_ptr<executor::FileItems> open_file() {
        if (!container_->file) return nullptr;
        const auto [obeys_rules, is_read_again, on_warning] = container_->file_options;
        return std::make_unique<executor::FileItems>(
            *execution_, *container_->file,
            executor::FileRules{description_->layout, items_.view().scope, items_.ranges().keys, obeys_rules},
            is_read_again);
    }

    executor::Paging paging(const QueryOptions& options) {
        // Rows may be cached between pages only if every commit advances the position, which shows when they are stale.
        const bool may_keep_rows =
            own_snapshot_ && account().store->has_global_transactions() && !file_ && options.functions.empty();
        return {
            .page_size = options.page_size,
            .token = options.continuation,
            .scope = {description_->rid, token_text_.empty() ? plan_->sql : token_text_},
            .cache = may_keep_rows ? &account().cursors : nullptr,
            .data_version = [this] { return data_version(); },
            .needs_items_passed = [this] { return !file_ && engine::loads_more_than_matches(*execution_, items_); }};
    }

    std::string data_version() const {
        const executor::ContainerView& view = items_.view();
        std::string version;
        bytes::append(version, own_snapshot_->stable_position());
        // Expiry changes the result without a commit, so the time of the next expiry is part of the version.
        bytes::append(version, store::next_expiry(*own_snapshot_, *description_, view.now));
        return version.append(partition::to_hex(view.scope.begin))
            .append("-")
            .append(partition::to_hex(view.scope.end))
            .append(" ");
    }

    engine::FinishedRun finished_run() const {
        return {*container_, *execution_, items_, *cursor_, is_in_transaction_, time_limit_};
    }

    /// Charges for the items that matched, or for those that a scan would load. Those are counted only when asked for.
    double request_charge() const {
        if (has_given_last_row_ && !file_ && !items_loaded_) items_loaded_ = engine::count_items_loaded(finished_run());
        const std::uint64_t matched = execution_->counters.rows_aggregated + cursor_->rows_consumed();
        return query_charge(items_.ranges().partition_count(), std::max(matched, items_loaded_.value_or(0)),
                            bytes_returned_);
    }

    void complete(QueryStatistics& statistics) const override {
        statistics.route = items_.route();
        statistics.partitions_visited = partitions_on_route_;
        statistics.partitions_total = description_->partitions.size();
        statistics.request_charge = request_charge();
        if (retrieval_ != nullptr && items_loaded_)
            *retrieval_ = engine::estimate_retrieval(finished_run(), *items_loaded_);
    }

    void release() override {
        if (!own_snapshot_) return;
        own_snapshot_.reset();
        const std::size_t visited = items_.ranges().partition_count();
        if (visited == 0 || !description_->properties.throttle) return;
        const double charge_each = request_charge() / static_cast<double>(visited);
        for (const auto partitions : items_.ranges().partitions)
            account().throttle.spend(*description_, partitions, charge_each * static_cast<double>(partitions.size()));
    }

    const std::shared_ptr<engine::ContainerState> container_;
    std::unique_ptr<StoreSnapshot> own_snapshot_;
    const store::ContainerStore::Description description_;
    const PartitionKey prefix_;
    executor::ContainerItems items_;
    const std::unique_ptr<executor::FileItems> file_;
    const std::string token_text_;
    const bool is_in_transaction_;
    const std::chrono::milliseconds time_limit_;
    const std::size_t partitions_on_route_;
    engine::Retrieval* const retrieval_;
    mutable std::optional<std::uint64_t> items_loaded_;
};

}  // namespace

void engine::attach_file(const Container& container, const std::vector<ImportSource>& files, FileOptions options) {
    Access::state(container)->file = std::make_shared<executor::ItemFile>(files, options.on_warning);
    Access::state(container)->file_options = std::move(options);
}

Query engine::plan_query(const ItemOperations& container, std::string_view sql) {
    return Access::state(container)->account->plans.query_for(sql);
}

Rows engine::run_query(const ItemOperations& container, const Query& query, const Parameters& parameters,
                       const QueryOptions& options, const QueryContext& context) {
    return Rows(std::make_unique<ContainerQuery>(Access::state(container), Access::prefix(container), query, parameters,
                                                 options, context));
}

struct PreparedQuery::State {
    std::shared_ptr<engine::ContainerState> container;
    PartitionKey scope;
    Query query;
};

Rows PreparedQuery::run(const Parameters& parameters, const QueryOptions& options) const {
    return Rows(std::make_unique<ContainerQuery>(state_->container, state_->scope, state_->query, parameters, options,
                                                 engine::QueryContext()));
}

PreparedQuery ItemOperations::prepare(std::string_view sql) const {
    return PreparedQuery(
        std::make_shared<PreparedQuery::State>(PreparedQuery::State{state_, prefix_, engine::plan_query(*this, sql)}));
}

Rows ItemOperations::query(std::string_view sql, const Parameters& parameters, const QueryOptions& options) const {
    return engine::run_query(*this, engine::plan_query(*this, sql), parameters, options, {});
}

}  // namespace orrery
