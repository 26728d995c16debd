#include "engine/items_loaded.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/indexing/path_rules.h"
#include "planner/physical/index_lookup.h"

namespace orrery::engine {
namespace {

planner::IndexLookup lookup_of(const executor::Execution& execution, const executor::ContainerItems& items) {
    return planner::find_index_lookup(execution.bindings, json::view(items.view().container->properties.definition));
}

/// Whether the run has read each item on its route exactly once.
bool has_read_whole_route(const FinishedRun& run, const store::KeyRange& passed) {
    const bool may_have_skipped = run.items.has_tiles() || !run.container.items.store().has_global_transactions();
    return passed.begin.empty() && passed.end == executor::past_every_item && !run.execution.plan.ranking &&
           (!may_have_skipped || run.items.constraint().is_everything());
}

Parameters parameters_of(const planner::Bindings& bindings) {
    Parameters parameters;
    for (const planner::Mention& parameter : bindings.plan().parameters)
        parameters.push_back({parameter.name, json::own(*bindings.parameters()[parameters.size()])});
    return parameters;
}

std::uint64_t count_found(const FinishedRun& run, const planner::IndexLookup& lookup, const store::KeyRange& passed) {
    executor::ContainerView view = run.items.view();
    const auto snapshot = run.is_in_transaction ? nullptr : run.container.items.store().snapshot();
    if (snapshot) view.snapshot = snapshot.get();
    const auto description = run.container.items.describe(*view.snapshot);
    view.container = description.get();

    const planner::Plan plan = planner::plan_to_count(run.execution.plan, lookup);
    const planner::Bindings bindings(plan, parameters_of(run.execution.bindings));
    const QueryOptions options{.time_limit = run.time_limit, .threads = run.execution.threads};
    const executor::Interrupts interrupts(options);
    executor::Execution execution(bindings, {}, run.execution.clock, options, interrupts, run.is_in_transaction);
    executor::ContainerItems items(execution, view, run.items.route(),
                                   executor::ranges_within(run.items.ranges(), passed));
    return static_cast<std::uint64_t>(executor::QueryCursor(execution, items).next().as_number());
}

/// Whether the service's index gives the result, so that it loads no item.
bool only_counts_index_entries(const FinishedRun& run) {
    const planner::Block& root = run.execution.plan.root;
    const auto is_filter = [](const planner::Step& step) { return step.kind == planner::Step::Kind::Filter; };
    const auto counts_items = [](const planner::Grouping::Aggregate& aggregate) {
        return aggregate.kind == functions::AggregateKind::Count && aggregate.argument->is_invariant();
    };
    const json::Value policy = json::view(run.items.view().container->properties.definition).member("indexingPolicy");
    return root.input == planner::Block::Input::Items && root.grouping && root.grouping->keys.empty() &&
           std::ranges::all_of(root.steps, is_filter) && std::ranges::all_of(root.grouping->aggregates, counts_items) &&
           indexing::PathRules::indexes_anything(policy) && lookup_of(run.execution, run.items).is_exact;
}

/// The mean size of the first few items on the route, as they are now.
double sample_item_size(const FinishedRun& run) try {
    constexpr std::size_t sample_size = 16;
    const auto own = run.is_in_transaction ? nullptr : run.container.items.store().snapshot();
    const StoreSnapshot& snapshot = own ? *own : *run.items.view().snapshot;
    std::size_t items = 0;
    double bytes = 0;
    for (const store::KeyRange& keys : run.items.ranges().keys | std::views::take(sample_size)) {
        const auto rows = snapshot.scan(KeySpace::Items, keys.begin, keys.end);
        for (StoreEntry row; items < sample_size && rows->next(row); ++items)
            bytes += store::StoredItem(row.value).text_size();
    }
    return items == 0 ? 0 : bytes / static_cast<double>(items);
} catch (const Error&) {
    return 0;
}

}  // namespace

bool loads_more_than_matches(const executor::Execution& execution, const executor::ContainerItems& items) {
    return !lookup_of(execution, items).is_exact;
}

std::uint64_t count_items_loaded(const FinishedRun& run) try {
    const std::optional<store::KeyRange> passed = run.cursor.items_passed();
    if (!passed) return 0;
    const planner::IndexLookup lookup = lookup_of(run.execution, run.items);
    if (lookup.is_exact) return 0;
    if (lookup.filters.empty() && has_read_whole_route(run, *passed)) return run.execution.counters.items_read;
    return count_found(run, lookup, *passed);
} catch (const Error&) {
    // The rows have been given, and an estimate is no reason to fail them.
    return 0;
}

Retrieval estimate_retrieval(const FinishedRun& run, std::uint64_t items_loaded) {
    if (only_counts_index_entries(run)) return {};
    const executor::ScanCounters& counters = run.execution.counters;
    const planner::Block& root = run.execution.plan.root;
    const bool aggregates = root.grouping || root.inner;
    // A join may give many rows for one item.
    const std::uint64_t rows = aggregates ? counters.rows_aggregated.load() : run.cursor.rows_consumed();
    const std::uint64_t matches = counters.items_read > 0 ? std::min<std::uint64_t>(rows, counters.items_read) : rows;
    const std::uint64_t items = std::max(matches, items_loaded);
    if (items == 0) return {};
    const bool gives_those_items =
        root.projection->kind == planner::TermKind::Item && items == rows && !run.execution.plan.offset;
    if (gives_those_items) return {items, matches, std::nullopt};
    return {items, matches, std::llround(static_cast<double>(items) * sample_item_size(run))};
}

}  // namespace orrery::engine
