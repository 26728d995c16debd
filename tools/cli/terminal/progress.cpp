#include "tools/cli/terminal/progress.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>
#include <sys/stat.h>

#include "tools/cli/terminal/terminal.h"

namespace orrery::cli {
namespace {

constexpr std::chrono::milliseconds quiet_start{250};
constexpr std::chrono::milliseconds redraw_interval{100};
constexpr std::uint64_t bar_width = 30;
constexpr std::string_view clear_line = "\r\x1b[K";

std::uint64_t total_size(const std::vector<ImportSource>& sources) {
    std::uint64_t total = 0;
    for (const ImportSource& source : sources) {
        struct stat file{};
        if (source.stream != nullptr || stat(source.name.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return 0;
        total += static_cast<std::uint64_t>(file.st_size);
    }
    return total;
}

}  // namespace

ProgressBar::ProgressBar(const std::vector<ImportSource>& sources)
    : total_bytes_(total_size(sources)), next_draw_(std::chrono::steady_clock::now() + quiet_start) {}

LoadCallbacks ProgressBar::callbacks() {
    LoadCallbacks callbacks;
    if (is_terminal(stderr)) callbacks.on_progress = [this](const LoadProgress& progress) { update(progress); };
    callbacks.on_skipped = [this](const Error& error) {
        erase();
        say(fmt::format("skipped: {}", error.what()));
    };
    return callbacks;
}

void ProgressBar::erase() {
    if (std::exchange(visible_, false)) fmt::print(stderr, "{}", clear_line);
}

void ProgressBar::update(const LoadProgress& progress) {
    const auto now = std::chrono::steady_clock::now();
    if (now < next_draw_) return;
    next_draw_ = now + redraw_interval;
    if (progress.items_stored == 0) {
        draw("reading", progress.bytes_read, total_bytes_, progress.items_read);
    } else {
        draw("storing", progress.items_stored, progress.items_read, progress.items_stored);
    }
}

void ProgressBar::draw(std::string_view phase, std::uint64_t done, std::uint64_t total, std::uint64_t items) {
    std::string line = fmt::format("{} ", phase);
    if (total > 0) {
        done = std::min(done, total);
        for (std::uint64_t i = 0; i < bar_width; ++i) line += i < bar_width * done / total ? "█" : "░";
        line += fmt::format(" {:3}%  ", 100 * done / total);
    }
    fmt::print(stderr, "{}{}", clear_line, shortened(line + counted(items, "item"), terminal_width(stderr) - 1));
    visible_ = true;
}

}  // namespace orrery::cli
