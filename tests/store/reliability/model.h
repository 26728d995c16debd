#pragma once

// A container as plainly as it can be written: a map, and a list of what happened to it.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "orrery/item.h"

namespace orrery::testing {

/// Under the partition key /tenant, /user, with the unique keys (/email) and (/shelf, /slot).
struct ModelItem {
    /// Its key and id, as text.
    std::string address() const;
    PartitionKey key() const { return {tenant, user}; }
    Json json() const;

    std::string id;
    Json tenant, user, email, shelf, slot, ttl;
    std::int64_t version = 0;  ///< Different in every write.
};

struct ModelOperation {
    BatchOperation::Kind kind;
    /// A read or a delete uses only its address; a patch sets the email and the version.
    ModelItem item;
    /// The version that the item must have, by ETag.
    std::optional<std::int64_t> if_version{};
};

struct Model {
    struct Stored {
        ModelItem item;
        std::int64_t written_at;
        std::size_t event;  ///< Its place in `events`.
    };
    struct Event {
        std::string address;
        std::string text;  ///< "create 7", "replace 8", "delete" or "expire".
    };

    /// The status that the operation fails with, in which case nothing has changed.
    std::optional<Status> apply(const ModelOperation& operation);
    /// Removes what has expired by `now` under `default_ttl`.
    void expire();

    std::int64_t now = 1'700'000'000;
    std::optional<std::int32_t> default_ttl{};
    std::map<std::string, Stored> items{};
    std::vector<Event> events{};
};

}  // namespace orrery::testing
