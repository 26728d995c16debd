// An account's tree of resources, for the tools.

#include "engine/resource.h"

#include <cassert>

#include "core/json/members.h"
#include "core/partition/system_properties.h"
#include "core/partition/throughput.h"
#include "store/catalog/throughput.h"

namespace orrery::engine {
namespace {

[[maybe_unused]] bool is_stored_as_given(ResourceKind kind) {
    return kind != ResourceKind::Database && kind != ResourceKind::Container;
}

}  // namespace

Resource::Resource(State state) : state_(std::make_shared<const State>(std::move(state))) {}

Resource::Resource(const Account& account) : Resource(State{Access::state(account), {}}) {}

Resource::Resource(const Container& container)
    : Resource(State{Access::state(container)->account, Access::state(container)->resource}) {}

std::optional<Resource> Resource::find(const Account& account, std::string_view locator) {
    const auto& state = Access::state(account);
    if (locator.empty()) return std::nullopt;
    // The first byte marks the stored format, and a locator outlives that.
    const std::string key = store::resource_marker + std::string(locator.substr(1));
    std::optional<store::Resource> found = store::find_resource(*state->store->latest(), key);
    return found ? std::optional(Resource(State{state, std::move(*found)})) : std::nullopt;
}

std::vector<Resource> Resource::with_throughput(const Account& account, std::uint32_t after, std::size_t limit) {
    const auto& state = Access::state(account);
    const auto snapshot = state->store->latest();
    std::vector<Resource> owners;
    for (store::Resource& owner : store::list_throughput_owners(*snapshot, after, limit)) {
        owners.push_back(Resource(State{state, std::move(owner)}));
    }
    return owners;
}

const Json& Resource::body() const {
    return state_->stored.body;
}

const std::string& Resource::rid() const {
    return state_->stored.rid;
}

const std::string& Resource::locator() const {
    return state_->stored.key;
}

std::vector<Resource> Resource::children(ResourceKind kind, std::string_view after, std::size_t limit) const {
    const auto snapshot = state_->account->store->latest();
    std::vector<Resource> listed;
    for (store::Resource& each : store::list_resources(*snapshot, state_->stored, kind, after, limit)) {
        listed.push_back(Resource(State{state_->account, std::move(each)}));
    }
    return listed;
}

Resource Resource::child(ResourceKind kind, std::string_view name) const {
    const auto snapshot = state_->account->store->latest();
    return Resource(State{state_->account, store::locate_resource(*snapshot, state_->stored, kind, name)});
}

Resource Resource::create_child(ResourceKind kind, const Json& body) const {
    assert(is_stored_as_given(kind));
    store::Resource created;
    state_->account->catalog.change([&](StoreTransaction&, const store::ResourceWriter& writer) {
        created = writer.create(state_->stored, kind, body);
    });
    return Resource(State{state_->account, std::move(created)});
}

Resource Resource::replace_child(ResourceKind kind, std::string_view name, const Json& body,
                                 std::string_view if_match) const {
    assert(is_stored_as_given(kind));
    store::Resource replaced;
    state_->account->catalog.change([&](StoreTransaction& transaction, const store::ResourceWriter& writer) {
        replaced = store::locate_resource(transaction, state_->stored, kind, name);
        writer.replace(replaced, body, if_match);
    });
    return Resource(State{state_->account, std::move(replaced)});
}

void Resource::delete_child(ResourceKind kind, std::string_view name, std::string_view if_match) const {
    assert(is_stored_as_given(kind));
    state_->account->catalog.change([&](StoreTransaction& transaction, const store::ResourceWriter& writer) {
        const store::Resource erased = store::locate_resource(transaction, state_->stored, kind, name);
        check_etag(if_match, erased.body["_etag"].as_string());
        writer.erase(erased);
    });
}

Database Resource::as_database() const {
    return Access::database(state_->account, state_->stored);
}

Container Resource::as_container() const {
    return Access::container(state_->account, state_->stored);
}

std::optional<Throughput> Resource::throughput() const {
    return store::throughput_of(state_->stored);
}

std::int64_t Resource::minimum_throughput(bool autoscale) const {
    return orrery::minimum_throughput(store::highest_throughput(state_->stored), autoscale);
}

Json Resource::auto_upgrade_policy() const {
    return state_->stored.state[store::auto_upgrade_member];
}

void Resource::set_auto_upgrade_policy(const Json& policy) const {
    state_->account->catalog.change([&](StoreTransaction& transaction, const store::ResourceWriter& writer) {
        store::Resource current = store::reload_resource(transaction, state_->stored);
        current.state = with_member(current.state, store::auto_upgrade_member, policy);
        writer.save(current);
    });
}

}  // namespace orrery::engine
