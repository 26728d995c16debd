#pragma once

// What the facts about a key amount to: reasons in plain sentences, and a place in the ranking.

#include <string>
#include <vector>

#include "tools/advisor/assessment.h"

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

    std::vector<Reason> reasons;  ///< The gravest first.
    /// Orders keys that have as many blockers. It is the reach of an average query, from 0 to 1, plus a price for each
    /// drawback.
    double cost = 0;
};

/// Whether `holding` takes more than half of what a logical partition may, so that another level is worth its price.
bool is_tight(const Holding& holding, const Projection& projection);
/// Whether the expected writes to one value of the first level are more than a physical partition can take.
bool is_bottleneck(const Assessment& facts, const Projection& projection);
/// Whether the first level would be a bottleneck for heavy writes, where their rate is not known.
bool may_be_bottleneck(const Assessment& facts, const Projection& projection);

Verdict judge(const Assessment& facts, const Demand& demand, const Projection& projection);

}  // namespace orrery::advisor
