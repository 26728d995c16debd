#include "engine/whole_partition.h"

#include "core/partition/request_charge.h"
#include "core/partition/resource_id.h"
#include "engine/transaction.h"
#include "store/format/scan.h"
#include "store/write/logical_partition.h"

namespace orrery::engine {

std::optional<std::string> find_id_by_rid(const Container& container, const PartitionKey& key,
                                          std::string_view rid_text) {
    const ContainerState& state = *Access::state(container);
    const std::optional<std::uint64_t> number = item_number(state.resource.rid, rid_text);
    if (!number) return std::nullopt;
    const auto snapshot = state.items.store().snapshot();
    const auto description = state.items.describe(*snapshot);
    std::string prefix;
    description->layout.append_partition_prefix(description->key().full_key(key), prefix);
    const auto item_key = store::find_key_by_rid(*snapshot, prefix, *number);
    const auto row = item_key ? snapshot->get(KeySpace::Items, *item_key) : std::nullopt;
    return row ? std::optional<std::string>(store::StoredItem(*row).id()) : std::nullopt;
}

double delete_partition(const Container& container, const PartitionKey& key) {
    double charge = 0;
    run_transaction(*Access::state(container), key, [&](store::ItemWriter& writer) {
        const auto& context = writer.context();
        charge = read_charge(0);
        store::for_each_key(context.transaction, KeySpace::Items, store::KeyRange::under(std::string(context.scope)),
                            [&](const std::string& item_key) {
                                if (writer.read(item_key)) charge += writer.erase(item_key, {});
                            });
        return charge;
    });
    return charge;
}

}  // namespace orrery::engine
