#include "tools/server/rest/request/quotas.h"

#include <fmt/core.h>

namespace orrery::rest {
namespace {

constexpr std::size_t max_databases_and_containers = 500;
constexpr std::size_t max_stored_procedures = 100;
constexpr std::size_t max_functions = 50;
constexpr std::int64_t max_request_units = 1'000'000;
constexpr std::chrono::seconds min_token_lifetime = std::chrono::minutes(10);

[[noreturn]] void refuse_by_quota(Status status, std::string message) {
    throw Error(status, std::move(message), {.hint = scripting::quota_hint});
}

/// Stops counting at the quota.
std::size_t count_databases_and_containers(const Account& account) {
    constexpr std::size_t most = max_databases_and_containers;
    const auto databases = engine::Resource(account).children(ResourceKind::Database, {}, most);
    std::size_t count = databases.size();
    for (const engine::Resource& database : databases) {
        try {
            if (count < most) count += database.children(ResourceKind::Container, {}, most - count).size();
        } catch (const Error& error) {
            if (error.status() != Status::NotFound) throw;  // It has been dropped meanwhile.
        }
    }
    return count;
}

bool has_child(const engine::Resource& parent, ResourceKind kind, std::string_view id) try {
    return parent.child(kind, id).id() == id;
} catch (const Error& error) {
    if (error.status() != Status::NotFound) throw;
    return false;
}

}  // namespace

std::unique_lock<std::mutex> reserve_room(const Call& call, const engine::Resource& parent, ResourceKind kind,
                                          std::string_view id) {
    using enum ResourceKind;
    if (!call.service.options.has_quotas || kind == Trigger) return {};
    std::unique_lock lock(call.service.catalog_mutex);
    if (has_child(parent, kind, id)) return lock;
    if (kind == StoredProcedure || kind == UserDefinedFunction) {
        const std::size_t most = kind == StoredProcedure ? max_stored_procedures : max_functions;
        if (parent.children(kind, {}, most).size() < most) return lock;
        refuse_by_quota(Status::Forbidden,
                        fmt::format("a container can have at most {} {}", most,
                                    kind == StoredProcedure ? "stored procedures" : "user-defined functions"));
    }
    check_account_quota(call.service.options, call.service.account, 1);
    return lock;
}

void check_account_quota(const Options& options, const std::optional<Account>& account, std::size_t added) {
    if (!options.has_quotas || added == 0) return;
    if ((account ? count_databases_and_containers(*account) : 0) + added <= max_databases_and_containers) return;
    refuse_by_quota(Status::Forbidden, fmt::format("an account can have at most {} databases and containers",
                                                   max_databases_and_containers));
}

void check_throughput_quota(const Options& options, Throughput throughput) {
    if (!options.has_quotas || throughput.request_units <= max_request_units) return;
    refuse_by_quota(Status::BadRequest, fmt::format("throughput can be at most {} RU/s, not {}", max_request_units,
                                                    throughput.request_units));
}

void check_token_lifetime_quota(const Call& call, std::chrono::seconds lifetime) {
    if (!call.service.options.has_quotas || lifetime >= min_token_lifetime) return;
    refuse_by_quota(Status::BadRequest, fmt::format("a resource token must last at least {} seconds, not {}",
                                                    min_token_lifetime.count(), lifetime.count()));
}

}  // namespace orrery::rest
