#include "store/reliability/model.h"

namespace orrery::testing {
namespace {

/// In a unique key, a missing value is null.
bool same(const Json& left, const Json& right) {
    return (left.is_defined() ? left : Json(nullptr)) == (right.is_defined() ? right : Json(nullptr));
}

bool collide(const ModelItem& left, const ModelItem& right) {
    return left.key() == right.key() && left.id != right.id &&
           (same(left.email, right.email) || (same(left.shelf, right.shelf) && same(left.slot, right.slot)));
}

}  // namespace

std::string ModelItem::address() const {
    return tenant.text() + " " + user.text() + " " + id;
}

Json ModelItem::json() const {
    return Json::object({{"id", id},
                         {"tenant", tenant},
                         {"user", user},
                         {"email", email},
                         {"shelf", shelf},
                         {"slot", slot},
                         {"ttl", ttl},
                         {"version", version}});
}

std::optional<Status> Model::apply(const ModelOperation& operation) {
    using enum BatchOperation::Kind;
    const std::string address = operation.item.address();
    const auto old = items.find(address);
    const bool exists = old != items.end();
    if (exists && operation.kind == Create) return Status::Conflict;
    if (!exists && operation.kind != Create && operation.kind != Upsert) return Status::NotFound;
    if (operation.if_version && old->second.item.version != operation.if_version) return Status::PreconditionFailed;
    if (operation.kind == Read) return std::nullopt;
    if (operation.kind == Delete) {
        items.erase(old);
        events.push_back({address, "delete"});
        return std::nullopt;
    }

    ModelItem item = operation.kind == Patch ? old->second.item : operation.item;
    item.email = operation.item.email;
    item.version = operation.item.version;
    for (const auto& other : items)
        if (collide(item, other.second.item)) return Status::Conflict;
    items[address] = {item, now, events.size()};
    events.push_back({address, (exists ? "replace " : "create ") + std::to_string(item.version)});
    return std::nullopt;
}

void Model::expire() {
    if (!default_ttl) return;
    std::erase_if(items, [&](const auto& entry) {
        const Stored& stored = entry.second;
        const std::int64_t ttl = stored.item.ttl.is_defined() ? stored.item.ttl.as_integer() : *default_ttl;
        if (ttl == -1 || now < stored.written_at + ttl) return false;
        events.push_back({entry.first, "expire"});
        return true;
    });
}

}  // namespace orrery::testing
