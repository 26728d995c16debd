#pragma once

// What the suite asks of an engine. Every failure is thrown.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tools/samples/events.h"
#include "workloads.h"

namespace orrery::bench {

using Path = std::filesystem::path;

/// Runs a prepared query and appends its rows as text: a line for each, with `|` between its cells.
using Statement = std::function<void(const Sample& sample, std::string& rows)>;

class Engine {
public:
    explicit Engine(Path folder) : folder_(std::move(folder)) {}
    Engine(const Engine&) = delete;
    virtual ~Engine() = default;

    /// Stores a file of JSON Lines, durably and with its index. The folder was empty when the engine was opened.
    virtual void load(const Path& events) = 0;
    virtual std::uint64_t size_on_disk();
    /// Brings the data into memory.
    virtual void warm_up();

    /// The statement may use `cores`, and must not outlive the engine.
    virtual Statement prepare(const Workload& workload, std::size_t cores) = 0;
    /// The same through the engine's own command, with a process for each run. `events` is what was loaded.
    virtual Statement prepare_command(const Workload& workload, const Path& events) = 0;

    /// Returns once the event would survive a power cut.
    virtual void insert(const samples::Event& event) = 0;

protected:
    const Path& folder() const { return folder_; }

private:
    Path folder_;
};

struct Adapter {
    std::string name;
    /// Throws if the engine is not installed.
    std::function<std::string()> version;
    std::function<std::unique_ptr<Engine>(const Path& folder)> open;
};

Adapter sqlite_adapter();
Adapter duckdb_adapter();
Adapter postgres_adapter();
Adapter orrery_adapter(std::size_t physical_partitions = 1);
/// An Orrery whose load ends by updating one item in twenty, each in its own transaction.
Adapter updated_orrery_adapter(std::uint64_t items);

}  // namespace orrery::bench
