#pragma once

// The tree of small JSON resources in KeySpace::Catalog: databases, containers, and whatever lies under them.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/partition/resource_kind.h"
#include "orrery/item_store.h"
#include "orrery/json.h"
#include "store/format/catalog_entry.h"
#include "store/format/scan.h"
#include "store/format/stored_item.h"

namespace orrery::store {

ContainerNumber container_number(const Resource& container);
/// The number of a database or a container. They are numbered together, in order of creation.
std::uint32_t resource_number(const Resource& resource);

/// Each throws Error{NotFound} if the resource, or the parent, has been deleted.
Resource reload_resource(const StoreSnapshot& snapshot, const Resource& resource);
Resource read_resource(const StoreSnapshot& snapshot, const Resource& parent, ResourceKind kind, std::string_view id);
/// Finds the resource whose id is `name`, or failing that, whose `_rid` is.
Resource locate_resource(const StoreSnapshot& snapshot, const Resource& parent, ResourceKind kind,
                         std::string_view name);
/// Lists the children of one kind in order of id, from the first that follows the id `after`, which need not exist.
std::vector<Resource> list_resources(const StoreSnapshot& snapshot, const Resource& parent, ResourceKind kind,
                                     std::string_view after = {}, std::size_t limit = no_limit);
/// Lists the resources of the same kind under the same parent whose ids differ from this one's only in letter case.
std::vector<Resource> list_namesakes(const StoreSnapshot& snapshot, const Resource& resource);

/// Changes resources within one transaction.
class ResourceWriter {
public:
    ResourceWriter(StoreTransaction& transaction, Seconds now) : transaction_(transaction), now_(now) {}

    /// Throws Error{BadRequest} unless `body` has a valid `id`, and Error{Conflict} if that is taken.
    Resource create(const Resource& parent, ResourceKind kind, const Json& body, Json state = {}) const;
    /// Stores `body` with a new ETag and timestamp. Only the `id` of a user or a permission can change.
    void replace(Resource& resource, const Json& body, std::string_view if_match = {}) const;
    /// Stores a changed `state`, and leaves the system properties alone.
    void save(const Resource& resource) const;
    /// Erases the resource and those under it.
    void erase(const Resource& resource) const;

private:
    std::uint32_t next_number() const;
    Json with_system_properties(const Json& body, std::string_view rid, std::string_view self) const;

    StoreTransaction& transaction_;
    Seconds now_;
};

}  // namespace orrery::store
