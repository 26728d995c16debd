#include "suite.h"

#include <chrono>

#include <fmt/core.h>

#include "core/support/worker_pool.h"
#include "machine.h"
#include "parser/parser.h"
#include "planner/planner.h"

namespace orrery::bench {
namespace {

constexpr std::size_t checked_samples = 3;
constexpr std::chrono::seconds longest_rehearsal{1};

/// One workload for each route.
bool is_route_example(const Workload& workload) {
    return workload.name == "single-partition" || workload.name == "one-tenant" || workload.name == "group-by";
}

bool is_scan(const Workload& workload) {
    return workload.kind == Workload::Kind::Scan;
}

/// Fills the engine's own caches, and maps the pages that the statement will read.
void rehearse(const Statement& statement, const Workload& workload, std::span<const Sample> samples) {
    const auto end = std::chrono::steady_clock::now() + longest_rehearsal;
    std::string rows;
    for (const Sample& sample : samples) {
        rows.clear();
        statement(sample, rows);
        if (is_scan(workload) || std::chrono::steady_clock::now() > end) return;
    }
}

Engine& warm(Engine& engine) {
    engine.warm_up();
    return engine;
}

}  // namespace

Suite::Suite(const Dataset& dataset, Selection selection) : dataset_(dataset), selection_(std::move(selection)) {
    add_engines();
    add_loads();
    add_queries();
    add_commands();
    add_partition_counts();
    add_updated();
    add_limits();
    add_planning();
    add_writes();
}

void Suite::add_engines() {
    for (const Adapter& adapter : {orrery_adapter(), sqlite_adapter(), duckdb_adapter(), postgres_adapter()}) {
        try {
            benchmark::AddCustomContext(adapter.name, adapter.version());
            engines_.emplace_back(dataset_, adapter);
        } catch (const std::exception& error) {
            if (!regex_match(adapter.name, selection_.engines)) continue;
            fmt::print(stderr, "Skipping {}: {}\n", adapter.name, error.what());
        }
    }
}

void Suite::add_loads() {
    for (Copy& copy : engines_) {
        add("load", copy.name(), Runs::Once, [&](benchmark::State& state) {
            Engine& engine = copy.empty();
            state.counters["heap"] = static_cast<double>(peak_heap_during([&] {
                while (state.KeepRunning()) copy.load();
            }));
            state.counters["disk"] = static_cast<double>(engine.size_on_disk());
        });
    }
}

void Suite::add_queries() {
    for (const Workload& workload : workloads()) {
        for (Copy& copy : engines_) {
            add_query(workload, copy.name(), copy, support::core_count());
            const bool scans_columns = copy.name() == "orrery" || copy.name() == "duckdb";
            if (scans_columns && is_scan(workload)) add_query(workload, copy.name() + "-1-core", copy, 1);
        }
    }
}

void Suite::add_commands() {
    for (const Workload& workload : workloads()) {
        if (!is_route_example(workload)) continue;
        for (Copy& copy : engines_) {
            add_statement(fmt::format("command-{}", workload.name), workload, copy.name(), Runs::Repeatedly,
                          [&] { return warm(copy.for_reading()).prepare_command(workload, dataset_.file()); });
        }
    }
}

void Suite::add_partition_counts() {
    for (const std::size_t partitions : {100, 1000}) {
        Copy& copy = variants_.emplace_back(dataset_, orrery_adapter(partitions));
        for (const Workload& workload : workloads()) {
            if (is_route_example(workload)) add_query(workload, copy.name(), copy, support::core_count());
        }
    }
}

// The first run of each query follows hard on the updates. The others come once upkeep has nothing left to do.
void Suite::add_updated() {
    Copy& copy = variants_.emplace_back(dataset_, updated_orrery_adapter(dataset_.items()));
    remove_all(dataset_.folder() / copy.name());
    for (const Workload& workload : workloads()) {
        if (is_scan(workload)) add_query(workload, "orrery-unsettled", copy, support::core_count(), Runs::Once);
    }
    add("settle", copy.name(), Runs::Once, [&](benchmark::State& state) {
        copy.for_writing();
        while (state.KeepRunning()) wait_until_idle();
    });
    for (const Workload& workload : workloads()) {
        if (!is_scan(workload)) continue;
        add_statement(workload.name, workload, copy.name(), Runs::Repeatedly, [&] {
            Engine& engine = copy.for_writing();
            wait_until_idle();
            return warm(engine).prepare(workload, support::core_count());
        });
    }
}

void Suite::add_limits() {
    add("bandwidth", "machine", Runs::Once, [&](benchmark::State& state) {
        while (state.KeepRunning()) state.counters["bytes_per_second"] = memory_bandwidth();
        for (const Workload& workload : workloads()) {
            if (!is_scan(workload)) continue;
            state.counters[std::string(workload.name)] =
                workload.bytes_per_item * static_cast<double>(dataset_.items());
        }
    });
}

void Suite::add_planning() {
    for (const Workload& workload : workloads()) {
        if (!is_route_example(workload)) continue;
        add(fmt::format("parse-{}", workload.name), "orrery", Runs::Repeatedly, [&](benchmark::State& state) {
            while (state.KeepRunning()) benchmark::DoNotOptimize(parser::parse(workload.orrery));
        });
        add(fmt::format("plan-{}", workload.name), "orrery", Runs::Repeatedly, [&](benchmark::State& state) {
            while (state.KeepRunning()) benchmark::DoNotOptimize(planner::make_plan(workload.orrery));
        });
    }
}

void Suite::add_writes() {
    for (Copy& copy : engines_) {
        add("write", copy.name(), Runs::Repeatedly, [&, next = dataset_.items()](benchmark::State& state) mutable {
            Engine& engine = copy.for_writing();
            if (next == dataset_.items()) engine.warm_up();
            while (state.KeepRunning()) engine.insert(samples::make_event(next++));
        });
    }
}

bool Suite::wants(std::string_view workload, const std::string& engine) const {
    return regex_match(std::string(workload), selection_.workloads) && regex_match(engine, selection_.engines);
}

void Suite::add(std::string_view workload, const std::string& engine, Runs runs, Body body) {
    if (!wants(workload, engine)) return;
    const auto guarded = [this, body = std::move(body)](benchmark::State& state) {
        try {
            body(state);
        } catch (const std::exception& error) {
            has_failed_ = true;
            state.SkipWithError(error.what());
        }
    };
    auto* added = benchmark::RegisterBenchmark(fmt::format("{}/{}", workload, engine).c_str(), guarded);
    added->UseRealTime()->Unit(benchmark::kMicrosecond);
    if (runs == Runs::Once) added->Iterations(1)->Repetitions(1);
}

void Suite::add_statement(std::string_view name, const Workload& workload, const std::string& engine, Runs runs,
                          std::function<Statement()> prepare) {
    add(name, engine, runs, [=, this, &workload, statement = Statement()](benchmark::State& state) mutable {
        const bool is_first = !statement;
        const std::vector<Sample>& samples = dataset_.samples();
        if (is_first) statement = prepare();
        if (is_first && runs == Runs::Repeatedly) rehearse(statement, workload, samples);
        std::string rows;
        while (state.KeepRunning()) {
            if (++next_sample_ == samples.size()) next_sample_ = 0;
            rows.clear();
            statement(samples[next_sample_], rows);
        }
        if (!is_first) return;
        if (fields_of(workload.sqlite).empty()) return answers_.check(workload, {}, engine, rows);
        for (const Sample& sample : std::span(samples).first(std::min(checked_samples, samples.size()))) {
            rows.clear();
            statement(sample, rows);
            answers_.check(workload, sample, engine, rows);
        }
    });
}

void Suite::add_query(const Workload& workload, const std::string& engine, Copy& copy, std::size_t cores, Runs runs) {
    add_statement(workload.name, workload, engine, runs, [&, cores, runs] {
        Engine& loaded = copy.for_reading();
        return (runs == Runs::Once ? loaded : warm(loaded)).prepare(workload, cores);
    });
}

}  // namespace orrery::bench
