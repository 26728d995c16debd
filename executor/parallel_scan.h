#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "executor/block_rows.h"

namespace orrery::executor {

/// Calls `consume(thread, morsel)` on the morsels from `first` to `end`, starting them in order, until one returns
/// false. Threads are numbered below `execution.threads`; others join the caller only once the work has proved long.
/// Returns the first morsel that was not started. Rethrows the first failure.
std::size_t share_morsels(Execution& execution, std::size_t first, std::size_t end,
                          const std::function<bool(std::size_t thread, std::size_t morsel)>& consume);

/// Scans all of `input`. Each thread makes one Partial, and calls `consume(partial, rows)` with each morsel that it
/// opens. Returns the partial results, of which there is at least one.
template <typename Make, typename Consume>
auto scan_into_partials(Execution& execution, const planner::Block& block, Input& input, const Make& make,
                        const Consume& consume) {
    std::vector<decltype(make())> partials(execution.threads);
    std::vector<std::unique_ptr<BlockRows>> rows(execution.threads);
    partials[0] = make();
    share_morsels(execution, 0, input.morsel_count(), [&](std::size_t thread, std::size_t morsel) {
        if (!partials[thread]) partials[thread] = make();
        if (!rows[thread]) rows[thread] = std::make_unique<BlockRows>(execution, block, input);
        rows[thread]->scan->open(morsel);
        consume(*partials[thread], *rows[thread]);
        return true;
    });
    std::erase(partials, nullptr);
    return partials;
}

}  // namespace orrery::executor
