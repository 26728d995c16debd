#include "core/partition/feed_range.h"

#include "core/json/checks.h"
#include "core/partition/effective_key.h"

namespace orrery::partition {

Range to_range(const KeyDefinition& definition, const PartitionKey& key_or_prefix, const FeedRange& range) {
    const Range given{from_hex(range.min_inclusive), from_hex(range.max_exclusive)};
    if (given.begin > given.end) refuse("a feed range cannot end before it begins");
    const std::string key = effective_key(definition.version(), definition.prefix(key_or_prefix));
    return given.intersection(Range::under(key));
}

}  // namespace orrery::partition
