#include "tools/server/rest/directory.h"

#include <mutex>

#include "core/partition/resource_id.h"
#include "tools/server/rest/text.h"

namespace orrery::rest {
namespace {

constexpr std::size_t max_known_containers = 1024;

Target as_target(const std::shared_ptr<const KnownContainer>& known) {
    return {known, engine::read_metadata(known->handle)};
}

}  // namespace

std::optional<Target> Directory::find(const Address& address) try { return open(address); } catch (const Error& error) {
    if (error.status() != Status::NotFound) throw;
    return std::nullopt;
}

Target Directory::open(const Address& address) {
    const Names names(address.name(0), address.name(1));
    std::shared_ptr<const KnownContainer> known;
    {
        const std::shared_lock lock(mutex_);
        if (const auto entry = known_.find(names); entry != known_.end()) known = entry->second;
    }
    try {
        if (known) return as_target(known);
    } catch (const Error& error) {
        // It has been dropped, and another may have taken its name.
        if (error.status() != Status::NotFound) throw;
    }
    known = look_up(names);
    {
        const std::unique_lock lock(mutex_);
        if (known_.size() >= max_known_containers) known_.clear();
        known_[names] = known;
    }
    return as_target(known);
}

void Directory::clear() {
    const std::unique_lock lock(mutex_);
    known_.clear();
}

std::shared_ptr<const KnownContainer> Directory::look_up(const Names& names) const {
    using engine::ResourceKind;
    const engine::Resource database = engine::Resource(account_).child(ResourceKind::Database, names.first);
    const engine::Resource container = database.child(ResourceKind::Container, names.second);
    return std::make_shared<const KnownContainer>(KnownContainer{
        .handle = container.as_container(),
        .name = database.id() + '/' + container.id(),
        .encoded_link = "dbs/" + percent_encode(database.id()) + "/colls/" + percent_encode(container.id()),
        .rid_text = to_rid_text(container.rid()),
        .is_addressed_by_rid = container.id() != names.second});
}

}  // namespace orrery::rest
