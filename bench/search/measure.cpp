#include "measure.h"

#include <algorithm>
#include <chrono>

#include <fmt/core.h>

namespace orrery::bench {
namespace {

namespace fs = std::filesystem;

Container create_container(const fs::path& folder, const std::string& definition) {
    fs::remove_all(folder);
    return Account::open(folder).create_database("bench").create_container(
        {.id = "items", .partition_key = {"/tenant"}, .definition = Json::parse(definition)});
}

}  // namespace

double median(std::span<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

double seconds_for(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::vector<double> median_times(const std::vector<Way>& ways, std::size_t questions) {
    constexpr std::size_t rounds = 5;
    constexpr double seconds_per_turn = 0.25;
    std::vector<std::vector<double>> times(ways.size());
    for (std::size_t turn = 0; turn < rounds * ways.size(); ++turn) {
        const Way& way = ways[turn % ways.size()];
        std::vector<double>& taken = times[turn % ways.size()];
        for (double spent = 0; spent < seconds_per_turn; spent += taken.back())
            taken.push_back(seconds_for([&] { way(taken.size() % questions); }));
    }
    std::vector<double> medians;
    medians.reserve(times.size());
    for (std::vector<double>& each : times) medians.push_back(median(each));
    return medians;
}

std::string duration_text(double seconds) {
    if (seconds < 0.001) return fmt::format("{:.0f} µs", seconds * 1e6);
    if (seconds >= 1) return fmt::format("{:.1f} s", seconds);
    return fmt::format("{:.{}f} ms", seconds * 1e3, seconds < 0.01 ? 1 : 0);
}

std::string ratio_text(double ratio) {
    return fmt::format("{:.{}f}x", ratio, ratio >= 10 ? 0 : (ratio >= 1 ? 1 : 2));
}

LoadedContainer::LoadedContainer(fs::path folder, const fs::path& items, const std::string& definition)
    : folder_(std::move(folder)),
      container_(create_container(folder_, definition)),
      load_seconds_(seconds_for([&] { container_.import_items({{.name = items}}); })) {}

LoadedContainer::~LoadedContainer() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
}

double LoadedContainer::megabytes() const {
    std::uintmax_t bytes = 0;
    for (const fs::directory_entry& file : fs::directory_iterator(folder_)) bytes += file.file_size();
    return static_cast<double>(bytes) / 1e6;
}

}  // namespace orrery::bench
