#pragma once

#include <cstdint>
#include <string_view>

#include "core/support/hash.h"

namespace orrery::store {

/// A part of a stored value that has a checksum of its own, so that a reader checks only what it reads.
struct [[gnu::packed]] Section {
    /// The section from `at` to the end of what has been written.
    static Section from(std::size_t at, std::string_view written) {
        return {static_cast<std::uint32_t>(at), static_cast<std::uint32_t>(written.size() - at),
                support::quick_hash(written.substr(at))};
    }

    bool fits(std::string_view whole) const { return std::size_t{at} + size <= whole.size(); }

    std::uint32_t at;
    std::uint32_t size;
    std::uint64_t checksum;
};

/// Says whether a section matches its checksum.
class SectionCheck {
public:
    virtual ~SectionCheck() = default;
    virtual bool passes(std::string_view bytes, std::uint64_t checksum) const = 0;
};

}  // namespace orrery::store
