#pragma once

// Writes that a worker process makes and a test can predict: step n is the same wherever it is computed.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "orrery/account.h"

namespace orrery::testing {

/// The container "db/items", made if it is missing: key /tenant, /user; unique /email; splits at a few kilobytes.
/// It has a full-text index of /text and a vector index of /v.
Container workload_container(const Account& account);

struct Step {
    enum class Kind : std::uint8_t { Upsert, Delete, Batch, Import, RaiseThroughput };

    explicit Step(std::int64_t step_number);
    /// An import of enough items for the container to have tiles.
    static Step filling();

    std::int64_t number;
    Kind kind = Kind::Upsert;
    std::vector<int> items;
};

void run(const Step& step, const Container& container);

/// All that steps can change.
struct WorkloadState {
    /// Throws std::runtime_error if an item is not as some step wrote it.
    static WorkloadState read(const Container& container);
    void apply(const Step& step);

    bool operator==(const WorkloadState&) const = default;

    std::map<int, std::int64_t> last_step_of_item;
    std::int64_t request_units = Throughput().request_units;
};

/// Tries to create an item with the email of `round`, and says whether it could.
bool claim_email(const Container& container, int round, const std::string& claimant);

/// Adds one to the item "counter" by reading it and replacing it under its ETag, until that succeeds.
void count_up(const Container& container);
std::int64_t read_counter(const Container& container);

}  // namespace orrery::testing
