#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "orrery/orrery.h"

namespace orrery::bench {

/// Reorders `values`.
double median(std::span<double> values);

double seconds_for(const std::function<void()>& work);

/// One way to answer the question of the given number.
using Way = std::function<void(std::size_t question)>;

/// The median time of each way in seconds, over a number of questions that they take turns at in several rounds.
std::vector<double> median_times(const std::vector<Way>& ways, std::size_t questions);

std::string duration_text(double seconds);
std::string ratio_text(double ratio);

/// A container in a folder of its own, which is removed with it.
class LoadedContainer {
public:
    /// Imports a file of JSON Lines whose key is /tenant.
    LoadedContainer(std::filesystem::path folder, const std::filesystem::path& items, const std::string& definition);
    LoadedContainer(const LoadedContainer&) = delete;
    LoadedContainer& operator=(const LoadedContainer&) = delete;
    ~LoadedContainer();

    const Container* operator->() const { return &container_; }
    double load_seconds() const { return load_seconds_; }
    double megabytes() const;

private:
    std::filesystem::path folder_;
    Container container_;
    double load_seconds_;
};

}  // namespace orrery::bench
