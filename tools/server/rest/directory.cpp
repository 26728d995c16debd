#include "tools/server/rest/directory.h"

#include "core/partition/resource_id.h"
#include "tools/server/rest/text.h"

namespace orrery::rest {
namespace {

constexpr std::size_t max_known_containers = 1024;

Target as_target(const StoreSnapshot& snapshot, const std::shared_ptr<const KnownContainer>& known) {
    return {known, engine::Access::state(known->handle)->items.describe(snapshot), snapshot.stable_position()};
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
    const auto snapshot = account_->store->latest();
    try {
        if (known) return as_target(*snapshot, known);
    } catch (const Error& error) {
        // It has been dropped, and another may have taken its name.
        if (error.status() != Status::NotFound) throw;
    }
    known = look_up(*snapshot, names);
    {
        const std::unique_lock lock(mutex_);
        if (known_.size() >= max_known_containers) known_.clear();
        known_[names] = known;
    }
    return as_target(*snapshot, known);
}

void Directory::clear() {
    const std::unique_lock lock(mutex_);
    known_.clear();
}

std::shared_ptr<const KnownContainer> Directory::look_up(const StoreSnapshot& snapshot, const Names& names) const {
    using store::ResourceKind;
    const store::Resource database = store::locate_resource(snapshot, {}, ResourceKind::Database, names.first);
    const store::Resource container = store::locate_resource(snapshot, database, ResourceKind::Container, names.second);
    return std::make_shared<const KnownContainer>(KnownContainer{
        .handle = engine::Access::container(account_, container),
        .name = database.id() + '/' + container.id(),
        .encoded_link = "dbs/" + percent_encode(database.id()) + "/colls/" + percent_encode(container.id()),
        .rid_text = to_rid_text(container.rid),
        .is_addressed_by_rid = container.id() != names.second});
}

}  // namespace orrery::rest
