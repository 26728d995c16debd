#pragma once

#include <map>
#include <memory>
#include <shared_mutex>
#include <string>
#include <utility>

#include "engine/internal.h"
#include "tools/server/rest/address.h"

namespace orrery::rest {

/// What stays the same for as long as a container exists.
struct KnownContainer {
    Container handle;
    std::string name;          ///< "database/container"
    std::string encoded_link;  ///< "dbs/database/colls/container", fit for a header.
    std::string rid_text;
    bool is_addressed_by_rid;
};

/// A container as one request finds it.
struct Target {
    const Container& container() const { return known->handle; }
    const partition::KeyDefinition& key() const { return metadata.key; }

    std::shared_ptr<const KnownContainer> known;
    engine::ContainerMetadata metadata;  ///< As of the arrival of the request.
};

/// Finds containers by address. It keeps their handles, and with them the engine's caches, but checks each against the
/// store whenever it is used. Safe to share between threads.
class Directory {
public:
    explicit Directory(Account account) : account_(std::move(account)) {}

    /// The container that `address` lies in, if it exists.
    std::optional<Target> find(const Address& address);
    /// The same, or Error{NotFound}.
    Target open(const Address& address);

    /// Lets go of every handle, so that dropped containers take no memory.
    void clear();

private:
    using Names = std::pair<std::string, std::string>;

    std::shared_ptr<const KnownContainer> look_up(const Names& names) const;

    Account account_;
    std::shared_mutex mutex_;
    std::map<Names, std::shared_ptr<const KnownContainer>> known_;
};

}  // namespace orrery::rest
