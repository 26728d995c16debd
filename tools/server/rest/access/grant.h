#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "tools/server/rest/service/container_cache.h"

namespace orrery::rest {

enum class Use : std::uint8_t { Read, Write };

/// What a permission allows.
struct Permission {
    /// Reads `permissionMode`, `resource` and `resourcePartitionKey`. Throws Error{BadRequest} naming the fault.
    static Permission from_json(const Json& body);
    /// Throws an Error with `status` unless the permission's key, if it has one, is exactly one key of `container`.
    void check_key(const Target& container, Status status) const;

    bool may_write = false;
    Address resource{};  ///< A container, or one of its items or scripts.
    std::optional<PartitionKey> key{};
};

/// What the sender of a request may do. Each check throws Error{Forbidden}, and the master key passes them all.
class Grant {
public:
    static Grant of_master_key() { return Grant(std::nullopt); }
    explicit Grant(std::optional<Permission> permission) : permission_(std::move(permission)) {}

    void require_master_key() const;

    /// Opens the container that `address` lies in. Passing this check allows reading its definition and key ranges, and
    /// planning a query. The checks below assume that it has been passed.
    Target open(ContainerCache& containers, const Address& address) const;

    /// Requires access to the container and all that it holds.
    void require_container(Use use) const;
    /// Requires access to all items under `key`, which may be a prefix or empty.
    void require_items(const Target& target, Use use, const PartitionKey& key) const;
    /// Requires access to the item with this id.
    void require_item(const Target& target, Use use, const PartitionKey& key, std::string_view id) const;
    /// Requires access to the script at `address`, or to the feed of scripts.
    void require_script(const Address& address, Use use) const;

private:
    void require_mode(Use use) const;
    void require_key(const Target& target, const PartitionKey& key) const;
    bool is_for_one_child() const { return permission_->resource.steps() > 2; }
    [[noreturn]] void refuse_resource() const;

    std::optional<Permission> permission_;
};

}  // namespace orrery::rest
