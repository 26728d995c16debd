#pragma once

#include <mutex>
#include <optional>

#include "tools/server/rest/service/container_cache.h"
#include "tools/server/rest/service/options.h"
#include "tools/server/rest/service/query_log.h"

namespace orrery::rest {

/// What all requests share.
struct Service {
    Service(Account served, Options given) : account(std::move(served)), options(std::move(given)) {
        if (!options.query_log.empty()) query_log.emplace(options.query_log);
        engine::take_up_unfinished_work(account);
    }

    auto now() const { return std::chrono::floor<std::chrono::milliseconds>(engine::current_time(account)); }

    const Account account;
    const Options options;
    const MasterKey& key = options.master_key;
    const bool has_well_known_key = key.has_signed("", MasterKey(well_known_key).sign(""));
    ContainerCache containers{account};
    std::optional<QueryLog> query_log;
    /// Held while a change of the catalog depends on what else is in it, such as a count.
    std::mutex catalog_mutex;
};

}  // namespace orrery::rest
