// Operations on one item.

#include "core/json/checks.h"
#include "tools/server/rest/request/scope.h"
#include "tools/server/rest/routes/routes.h"

namespace orrery::rest {
namespace {

using Kind = BatchOperation::Kind;

std::optional<Kind> read_kind(const Call& call) {
    if (call.address.last_name().empty()) return call.is_upsert() ? Kind::Upsert : Kind::Create;
    if (call.is("GET")) return Kind::Read;
    if (call.is("PUT")) return Kind::Replace;
    if (call.is("PATCH")) return Kind::Patch;
    return call.is("DELETE") ? std::optional(Kind::Delete) : std::nullopt;
}

/// An item's id may be the `_rid` of another item. So a name is tried as a `_rid` first only if the request addresses
/// the container by its `_rid`.
std::string id_named(const Target& target, const PartitionKey& key, std::string_view name) {
    if (name.find_first_of("/\\") != name.npos)
        fail(Status::NotFound, "an address cannot name an item whose id holds / or \\: only a query reaches it");
    if (!target.cached->is_addressed_by_rid || name.empty()) return std::string(name);
    return engine::find_id_by_rid(target.container(), key, name).value_or(std::string(name));
}

std::optional<ItemResult> read(const Call& call, const Target& target, const PartitionKey& key, const std::string& id) {
    std::optional<ItemResult> item = target.container().read_item(id, key);
    if (call.service.query_log) call.service.query_log->add_operation(Kind::Read, target, key);
    if (const auto other_id = item ? std::nullopt : engine::find_id_by_rid(target.container(), key, id)) {
        call.grant.require_item(target, Use::Read, key, *other_id);
        item = target.container().read_item(*other_id, key);
    }
    return item;
}

http::Response serve_read(const Call& call, const Target& target, const PartitionKey& key, const std::string& id) {
    std::optional<ItemResult> item = read(call, target, key, id);
    http::Response response = item ? resource_response(call, 200, std::move(item->text), item->etag) : http::Response();
    add_read_session(call, response, target, key);
    if (!item) fail(Status::NotFound, "there is no item with the id {} under this partition key", quote(id));
    set_charge(response, item->request_charge);
    return response;
}

ItemResult write_alone(const Container& container, const PartitionKey& key, const BatchOperation& operation,
                       bool renames) {
    if (renames) {
        ItemResult result;
        container.transact(key, [&](PartitionTransaction& transaction) { result = transaction.execute(operation); });
        return result;
    }
    const WriteOptions options{operation.if_match, key};
    switch (operation.kind) {
        case Kind::Create: return container.create_item(operation.item, options);
        case Kind::Upsert: return container.upsert_item(operation.item, options);
        case Kind::Patch: return container.patch_item(operation.id, key, operation.patch, options);
        case Kind::Delete: return container.delete_item(operation.id, key, options);
        default: return container.replace_item(operation.item, options);
    }
}

/// The write and its triggers are one transaction, so the log has them as a procedure, named after a trigger.
ItemResult write_with_triggers(const Call& call, const Target& target, const PartitionKey& key,
                               const BatchOperation& operation) {
    const scripting::Triggers triggers = call.triggers();
    const std::optional<QueryLog>& log = call.service.query_log;
    scripting::Footprint footprint;
    ItemResult result = scripting::write_with_triggers(target.container(), key, operation, triggers,
                                                       call.script_limits(), log ? &footprint : nullptr);
    const std::vector<std::string>& names = triggers.post.empty() ? triggers.pre : triggers.post;
    if (log) log->add_procedure(names.empty() ? "" : names.front(), target, key, footprint);
    return result;
}

BatchOperation read_operation(const Call& call, Kind kind, std::string id) {
    BatchOperation operation{.kind = kind, .id = std::move(id), .if_match = std::string(call.header("if-match"))};
    if (kind == Kind::Patch) {
        operation.patch = Patch::from_json(call.any_body());
    } else if (kind != Kind::Delete) {
        operation.item = call.text();
    }
    return operation;
}

ItemResult write(const Call& call, const Target& target, const PartitionKey& key, const BatchOperation& operation) {
    const bool renames = operation.kind == Kind::Replace && call.body()["id"] != Json(operation.id);
    // A right to one item does not reach the new id.
    if (renames) call.grant.require_items(target, Use::Write, key);
    if (call.has_triggers()) return write_with_triggers(call, target, key, operation);
    if (!call.service.query_log) return write_alone(target.container(), key, operation, renames);

    const ItemsBefore before(target, key, {&operation, 1});
    ItemResult result = write_alone(target.container(), key, operation, renames);
    call.service.query_log->add_operation(operation.kind, target, key, before.footprint({&result, 1}));
    return result;
}

}  // namespace

http::Response serve_item(const Call& call, const Target& target) {
    const std::optional<Kind> kind = read_kind(call);
    if (!kind) return method_not_allowed(call);
    const Use use = *kind == Kind::Read ? Use::Read : Use::Write;
    const bool has_item = *kind == Kind::Create || *kind == Kind::Upsert || *kind == Kind::Replace;

    PartitionKey key = read_key(call, target);
    if (key.empty() && target.key().is_system_key())
        key = has_item ? key_of_item(target, call.text()) : or_no_key(target, {});
    require_full_key(target, key);
    const std::string id = id_named(target, key, call.address.last_name());
    // A trigger can reach the whole logical partition.
    if (id.empty() || call.has_triggers()) {
        call.grant.require_items(target, use, key);
    } else {
        call.grant.require_item(target, use, key, id);
    }
    if (use == Use::Read) return serve_read(call, target, key, id);

    const BatchOperation operation = read_operation(call, *kind, id);
    ItemResult item = write(call, target, key, operation);
    const bool is_unmodified = *kind == Kind::Patch && operation.patch.operations.empty() && !call.has_triggers();
    if (is_unmodified || !call.wants_item()) item.text.clear();
    const int status = is_unmodified ? 304 : item.created ? 201 : 200;
    http::Response response = *kind == Kind::Delete ? http::Response{.status = 204}
                                                    : resource_response(call, status, std::move(item.text), item.etag);
    set_charge(response, item.request_charge);
    add_session(response, target, key, item.lsn);
    return response;
}

http::Response serve_partition_delete(const Call& call, const Target& target) {
    if (!call.is("POST")) return method_not_allowed(call);
    const PartitionKey key = read_key(call, target);
    call.grant.require_items(target, Use::Write, key);
    require_full_key(target, key);
    http::Response response;
    set_charge(response, target.container().delete_items(key.empty() ? PartitionKey(1) : key).request_charge);
    add_session(response, target, key);
    return response;
}

}  // namespace orrery::rest
