// What scripts need of a logical partition besides the public operations.

#include "core/json/checks.h"
#include "core/partition/request_charge.h"
#include "core/partition/resource_id.h"
#include "engine/items.h"
#include "engine/resource.h"
#include "engine/transaction.h"
#include "store/format/expiry.h"
#include "store/format/scan.h"
#include "store/format/system_properties.h"
#include "store/write/logical_partition.h"

namespace orrery::engine {
namespace {

Json whole_item(const store::ContainerDescription& container, store::StoredItem item) {
    json::Builder whole;
    return store::begin_whole_item(container, item, whole).end().json();
}

}  // namespace

Transaction::Page Transaction::read_items(std::string_view after, std::size_t max_items, std::size_t max_bytes) const {
    const store::WriteContext& context = state_.context;
    store::KeyRange range = store::KeyRange::under(context.scope);
    if (!after.empty()) range.begin = item_key(context.scope, after) + '\0';

    Page page;
    std::size_t size = 0;
    const auto cursor = context.transaction.scan(KeySpace::Items, range.begin, range.end);
    for (StoreEntry entry; cursor->next(entry);) {
        const store::StoredItem item(entry.value);
        if (store::has_expired(context.container, item, context.now)) continue;
        page.has_more = page.items.size() == max_items || size >= max_bytes;
        if (page.has_more) break;
        page.items.push_back(whole_item(context.container, item));
        size += item.text_size();
    }
    page.request_charge = query_charge(1, page.items.size(), size);
    return page;
}

Json Transaction::find_item(std::string_view id) const {
    const std::optional<store::StoredItem> item = state_.writer.read(item_key(state_.context.scope, id));
    return item ? whole_item(state_.context.container, *item) : Json();
}

std::optional<std::string> Transaction::find_id_by_rid(std::string_view rid) const {
    const store::WriteContext& context = state_.context;
    const std::optional<std::uint64_t> number = item_number(context.container.rid, rid);
    const auto key = number ? store::find_key_by_rid(context.transaction, context.scope, *number) : std::nullopt;
    const auto item = key ? state_.writer.read(*key) : std::nullopt;
    return item ? std::optional<std::string>(item->id()) : std::nullopt;
}

std::string Transaction::with_id(std::string_view item) const {
    store::ItemChecker checker(state_.context.container.layout, store::ItemChecker::MissingId::Generate);
    return json::to_text(checker.check_text(item).body);
}

Resource Transaction::database() const {
    const ContainerState& container = state_.container;
    for (store::Resource& each : store::list_resources(state_.context.transaction, {}, ResourceKind::Database)) {
        if (container.resource.rid.starts_with(each.rid)) {
            return Resource(Resource::State{container.account, std::move(each)});
        }
    }
    fail(Status::NotFound, "the container {} has been dropped", quote(container.items.id()));
}

Resource Transaction::script(ResourceKind kind, std::string_view name) const {
    const ContainerState& container = state_.container;
    return Resource(Resource::State{
        container.account, store::locate_resource(state_.context.transaction, container.resource, kind, name)});
}

std::optional<std::string> find_id_by_rid(const Container& container, const PartitionKey& key, std::string_view rid) {
    const ContainerState& state = *Access::state(container);
    const std::optional<std::uint64_t> number = item_number(state.resource.rid, rid);
    if (!number) return std::nullopt;
    const auto snapshot = state.items.store().deferred_snapshot({});
    const auto description = state.items.describe(*snapshot);
    std::string prefix;
    description->layout.append_partition_prefix(description->key().full_key(key), prefix);
    const store::KeyRange keys = store::KeyRange::under(prefix);
    state.pin(*snapshot, {&keys, 1});
    const auto stored_key = store::find_key_by_rid(*snapshot, prefix, *number);
    const auto row = stored_key ? snapshot->get(KeySpace::Items, *stored_key) : std::nullopt;
    return row ? std::optional<std::string>(store::StoredItem(*row).id()) : std::nullopt;
}

}  // namespace orrery::engine
