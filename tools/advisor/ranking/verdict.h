#pragma once

// Turns the measurements of a key into reasons, in plain sentences, and into a cost by which keys are ranked.

#include <string>
#include <vector>

#include "tools/advisor/simulation/assessment.h"

namespace orrery::advisor {

struct Reason {
    enum class Kind : std::uint8_t {
        Blocker,  ///< The container would refuse writes or fail to keep up.
        Caution,
        Merit,
    };
    Kind kind;
    std::string_view rule;  ///< A stable name, such as "logical-limit".
    std::string text;
};

/// "blocker", "caution" or "merit".
std::string_view to_string(Reason::Kind kind);

struct Verdict {
    std::size_t blockers() const;

    std::vector<Reason> reasons;  ///< The most serious first.
    /// The cost orders keys that have the same number of blockers. It is the share of the data that an average query
    /// reaches, from 0 to 1, plus a penalty for each drawback.
    double cost = 0;
};

/// Whether `usage` is more than half of the limit of a logical partition, so that another level is worthwhile.
bool is_over_half_full(const PrefixUsage& usage, const Projection& projection);
/// Whether the expected writes to one value of the first level are more than a physical partition can take.
bool is_bottleneck(const Assessment& facts, const Projection& projection);
/// Whether the first level would be a bottleneck for heavy writes, where their rate is not known.
bool may_be_bottleneck(const Assessment& facts, const Projection& projection);

Verdict judge(const Assessment& facts, const PlannedWorkload& workload, const Projection& projection);

}  // namespace orrery::advisor
