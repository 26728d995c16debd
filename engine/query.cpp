// One query from text to rows: plan (or find the plan), bind the parameters, take a snapshot, and pull from a cursor.

#include <fmt/core.h>

#include "core/partition/feed_range.h"
#include "core/partition/request_charge.h"
#include "engine/state.h"
#include "executor/query_cursor.h"
#include "orrery/container.h"

namespace orrery {
namespace {

std::vector<UserFunction> find_functions(const planner::Plan& plan, const engine::AccountState& account,
                                         const engine::QueryContext& context) {
    std::vector<UserFunction> functions;
    for (const auto& [name, span] : plan.user_functions) {
        functions.push_back(context.find_function ? context.find_function(name) : UserFunction());
        if (!functions.back()) functions.back() = account.functions.find(name);
        if (!functions.back())
            throw Error::in_query(plan.sql, span, "", fmt::format("there is no user-defined function '{}'", name));
    }
    return functions;
}

const planner::Bindings& complete(const planner::Bindings& bindings) {
    bindings.require_every_parameter();
    return bindings;
}

}  // namespace

class Rows::Source {
public:
    Source(std::shared_ptr<engine::ContainerState> container, engine::PlanPtr plan, const Parameters& parameters,
           const QueryOptions& options, const engine::QueryContext& context)
        : container_(std::move(container)),
          interrupts_(options),
          own_snapshot_(context.transaction == nullptr ? account().store->snapshot() : nullptr),
          description_(describe_container(context)),
          plan_(planner::plan_for_container(std::move(plan), json::view(description_->properties.definition))),
          bindings_(*plan_, parameters, support::arena_limit(options.memory_budget), [this] { interrupts_.check(); }),
          execution_(complete(bindings_), find_functions(*plan_, account(), context), item_source(options, context),
                     {[this] { return account().clock(); }, account().clock()}, options, interrupts_),
          cursor_(execution_, options, context.token_text) {
        if (!own_snapshot_) return;
        for (const auto partitions : cursor_.ranges().partitions) account().throttle.admit(*description_, partitions);
    }

    ~Source() { finish(); }

    const Json* next() {
        if (failure_) std::rethrow_exception(failure_);
        try {
            const json::Value row = cursor_.next();
            if (!row.is_defined()) {
                finish();
                return nullptr;
            }
            std::string& encoded = json::Encoding::of(row_);
            encoded.clear();
            json::encode(row, encoded);
            bytes_returned_ += encoded.size();
            ++rows_;
            return &row_;
        } catch (...) {
            failure_ = std::current_exception();
            finish();
            throw;
        }
    }

    const std::string& continuation() const { return cursor_.continuation(); }

    QueryStatistics statistics() const {
        const executor::ScanCounters& counters = execution_.counters;
        return {.route = cursor_.route(),
                .partitions_visited = cursor_.ranges().partition_count(),
                .partitions_total = description_->partitions.size(),
                .items_read = counters.items_read,
                .items_fetched = counters.items_fetched,
                .tiles_read = counters.tiles_read,
                .tiles_skipped = counters.tiles_skipped,
                .rows = rows_,
                .elapsed = finished_.value_or(std::chrono::steady_clock::now()) - interrupts_.started,
                .request_charge = request_charge()};
    }

private:
    engine::AccountState& account() const { return *container_->account; }

    /// A remote store has the latest description at hand, and would have to ask for that of a snapshot.
    store::ContainerStore::Description describe_container(const engine::QueryContext& context) const {
        if (!own_snapshot_) return container_->items.describe(engine::Access::snapshot(*context.transaction));
        return own_snapshot_->is_remote() ? container_->items.describe() : container_->items.describe(*own_snapshot_);
    }

    executor::ItemSource item_source(const QueryOptions& options, const engine::QueryContext& context) const {
        // The writes of a transaction are not noted in its tiles until it commits.
        const bool reads_tiles = options.use_index && own_snapshot_ && account().store->has_global_transactions();
        return {.snapshot = own_snapshot_ ? own_snapshot_.get() : &engine::Access::snapshot(*context.transaction),
                .container = description_.get(),
                .scope = partition::to_range(description_->key(), options.partition_key, options.range),
                .is_transaction = !own_snapshot_,
                .tile_upkeep = reads_tiles ? &account().upkeep : nullptr};
    }

    /// As in the service, where an index finds them, the items charged for are those that matched. Unlike the number
    /// that were looked at, it does not depend on threads or tiles.
    double request_charge() const {
        return query_charge(cursor_.ranges().partition_count(),
                            execution_.counters.rows_aggregated + cursor_.rows_consumed(), bytes_returned_);
    }

    void finish() {
        if (finished_) return;
        cursor_.close();
        finished_ = std::chrono::steady_clock::now();
        if (!own_snapshot_) return;
        own_snapshot_.reset();
        const std::size_t visited = cursor_.ranges().partition_count();
        if (visited == 0) return;
        const double charge_each = request_charge() / static_cast<double>(visited);
        for (const auto partitions : cursor_.ranges().partitions)
            account().throttle.spend(*description_, partitions, charge_each * static_cast<double>(partitions.size()));
    }

    const std::shared_ptr<engine::ContainerState> container_;
    const executor::Interrupts interrupts_;
    std::unique_ptr<StoreSnapshot> own_snapshot_;
    const store::ContainerStore::Description description_;
    const engine::PlanPtr plan_;
    const planner::Bindings bindings_;
    executor::Execution execution_;
    executor::QueryCursor cursor_;

    Json row_;
    std::uint64_t rows_ = 0;
    std::uint64_t bytes_returned_ = 0;
    std::optional<std::chrono::steady_clock::time_point> finished_;
    std::exception_ptr failure_;
};

Rows::Rows(std::unique_ptr<Source> source) : source_(std::move(source)) {}
Rows::Rows(Rows&&) noexcept = default;
Rows& Rows::operator=(Rows&&) noexcept = default;
Rows::~Rows() = default;

const Json* Rows::next() {
    return source_->next();
}

std::vector<Json> Rows::to_vector() {
    std::vector<Json> rows;
    for (const Json& row : *this) rows.push_back(row);
    return rows;
}

std::string Rows::continuation() const {
    return source_->continuation();
}

QueryStatistics Rows::statistics() const {
    return source_->statistics();
}

engine::PlanPtr engine::plan_query(const Container& container, std::string_view sql) {
    return Access::state(container)->account->plans.plan_for(sql);
}

Rows engine::run_query(const Container& container, PlanPtr plan, const Parameters& parameters,
                       const QueryOptions& options, const QueryContext& context) {
    return Rows(
        std::make_unique<Rows::Source>(Access::state(container), std::move(plan), parameters, options, context));
}

struct PreparedQuery::State {
    Container container;
    engine::PlanPtr plan;
};

Rows PreparedQuery::run(const Parameters& parameters, const QueryOptions& options) const {
    return engine::run_query(state_->container, state_->plan, parameters, options, {});
}

PreparedQuery Container::prepare(std::string_view sql) const {
    return PreparedQuery(
        std::make_shared<PreparedQuery::State>(PreparedQuery::State{*this, engine::plan_query(*this, sql)}));
}

Rows Container::query(std::string_view sql, const Parameters& parameters, const QueryOptions& options) const {
    return engine::run_query(*this, engine::plan_query(*this, sql), parameters, options, {});
}

}  // namespace orrery
