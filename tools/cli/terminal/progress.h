#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>
#include <vector>

#include "orrery/bulk.h"

namespace orrery::cli {

/// Shows how far a load has come, on standard error if that is a terminal and the load takes a while.
class ProgressBar {
public:
    /// Measures reading against the size of `sources`, if they are all regular files.
    explicit ProgressBar(const std::vector<ImportSource>& sources = {});
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar() { erase(); }

    /// Callbacks that move this bar, and that list skipped items on standard error.
    LoadCallbacks callbacks();
    /// Clears the bar from the terminal, so that other output can be written.
    void erase();

private:
    void update(const LoadProgress& progress);
    void draw(std::string_view phase, std::uint64_t done, std::uint64_t total, std::uint64_t items);

    std::uint64_t total_bytes_;  ///< 0 if unknown.
    std::chrono::steady_clock::time_point next_draw_;
    bool visible_ = false;
};

}  // namespace orrery::cli
