#pragma once

#include <map>
#include <memory>
#include <shared_mutex>
#include <string>
#include <utility>

#include "engine/internal.h"
#include "tools/server/rest/protocol/address.h"

namespace orrery::rest {

/// The facts about a container that never change.
struct CachedContainer {
    Container handle;
    std::string name;          ///< "database/container"
    std::string encoded_link;  ///< "dbs/database/colls/container", fit for a header.
    std::string rid_text;
    bool is_addressed_by_rid;
};

/// A container as one request finds it.
struct Target {
    const Container& container() const { return cached->handle; }
    const partition::KeyDefinition& key() const { return metadata.key; }

    std::shared_ptr<const CachedContainer> cached;
    engine::ContainerMetadata metadata;  ///< As of the arrival of the request.
};

/// Finds containers by address. It caches their handles, which keeps the engine's caches alive, and checks each against
/// the store whenever it is used. Safe to share between threads.
class ContainerCache {
public:
    explicit ContainerCache(Account account) : account_(std::move(account)) {}

    /// The container that `address` lies in, if it exists.
    std::optional<Target> find(const Address& address);
    /// Like `find`, but throws Error{NotFound} if it does not exist.
    Target open(const Address& address);

    /// Releases every handle, so that dropped containers take no memory.
    void clear();

private:
    using Names = std::pair<std::string, std::string>;

    std::shared_ptr<const CachedContainer> look_up(const Names& names) const;

    Account account_;
    std::shared_mutex mutex_;
    std::map<Names, std::shared_ptr<const CachedContainer>> cache_;
};

}  // namespace orrery::rest
