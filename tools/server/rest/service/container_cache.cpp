#include "tools/server/rest/service/container_cache.h"

#include <mutex>

#include "core/partition/resource_id.h"
#include "tools/server/rest/protocol/text.h"

namespace orrery::rest {
namespace {

constexpr std::size_t max_cached_containers = 1024;

Target as_target(const std::shared_ptr<const CachedContainer>& cached) {
    return {cached, engine::read_metadata(cached->handle)};
}

}  // namespace

std::optional<Target> ContainerCache::find(const Address& address) try {
    return open(address);
} catch (const Error& error) {
    if (error.status() != Status::NotFound) throw;
    return std::nullopt;
}

Target ContainerCache::open(const Address& address) {
    const Names names(address.name(0), address.name(1));
    std::shared_ptr<const CachedContainer> cached;
    {
        const std::shared_lock lock(mutex_);
        if (const auto entry = cache_.find(names); entry != cache_.end()) cached = entry->second;
    }
    try {
        if (cached) return as_target(cached);
    } catch (const Error& error) {
        // It has been dropped, and another may have taken its name.
        if (error.status() != Status::NotFound) throw;
    }
    cached = look_up(names);
    {
        const std::unique_lock lock(mutex_);
        if (cache_.size() >= max_cached_containers) cache_.clear();
        cache_[names] = cached;
    }
    return as_target(cached);
}

void ContainerCache::clear() {
    const std::unique_lock lock(mutex_);
    cache_.clear();
}

std::shared_ptr<const CachedContainer> ContainerCache::look_up(const Names& names) const {
    const engine::Resource database = engine::Resource(account_).child(ResourceKind::Database, names.first);
    const engine::Resource container = database.child(ResourceKind::Container, names.second);
    return std::make_shared<const CachedContainer>(CachedContainer{
        .handle = container.as_container(),
        .name = database.id() + '/' + container.id(),
        .encoded_link = "dbs/" + percent_encode(database.id()) + "/colls/" + percent_encode(container.id()),
        .rid_text = to_rid_text(container.rid()),
        .is_addressed_by_rid = container.id() != names.second});
}

}  // namespace orrery::rest
