#include "orrery/database.h"

#include "core/json/checks.h"
#include "engine/definition_checks.h"
#include "engine/find_or_create.h"
#include "engine/state.h"
#include "store/catalog/throughput.h"

namespace orrery {

using engine::Access;

Database Access::database(const std::shared_ptr<AccountState>& account, store::Resource database) {
    std::string id = database.id();
    return Database(std::make_shared<const DatabaseState>(DatabaseState{account, std::move(database), std::move(id)}));
}

const std::string& Database::id() const {
    return state_->id;
}

Json Database::properties() const {
    return store::reload_resource(*state_->account->store->latest(), state_->database).body;
}

std::optional<Throughput> Database::throughput() const {
    return store::throughput_of(store::reload_resource(*state_->account->store->latest(), state_->database));
}

void Database::set_throughput(Throughput throughput) const {
    state_->account->catalog_to_change().set_database_throughput(state_->database, throughput);
}

Container Database::create_container(const ContainerProperties& properties, const ContainerOptions& options) const {
    engine::refuse_new_faults(properties, options.modelled_on);
    return Access::container(
        state_->account, state_->account->catalog_to_change().create_container(state_->database, properties, options));
}

Container Database::create_container_if_not_exists(const ContainerProperties& properties,
                                                   const ContainerOptions& options) const {
    Container found = engine::find_or_create([&] { return container(properties.id); },
                                             [&] { return create_container(properties, options); });
    const auto existing = Access::state(found)->items.describe();
    const bool has_same_key =
        partition::KeyDefinition(properties.partition_key, properties.hash_version).paths() == existing->key().paths();
    if (!has_same_key || parse_unique_keys(properties.unique_keys) != existing->unique_keys) {
        throw Error(Status::Conflict,
                    fmt::format("the container {} exists with {}", quote(properties.id),
                                has_same_key ? "other unique keys" : "another partition key"),
                    {.hint = "that cannot change: create another container, and copy the items to it"});
    }
    return found;
}

Container Database::container(std::string_view id) const {
    const auto snapshot = state_->account->store->latest();
    return Access::container(state_->account,
                             store::read_resource(*snapshot, state_->database, ResourceKind::Container, id));
}

std::vector<Container> Database::containers() const {
    const auto snapshot = state_->account->store->latest();
    std::vector<Container> containers;
    for (const store::Resource& container :
         store::list_resources(*snapshot, state_->database, ResourceKind::Container)) {
        containers.push_back(Access::container(state_->account, container));
    }
    return containers;
}

void Database::drop_container(std::string_view id) const {
    state_->account->catalog_to_change().drop_container(state_->database, id);
}

}  // namespace orrery
