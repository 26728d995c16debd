#pragma once

#include "core/support/random.h"
#include "tools/server/explorer/state/census.h"
#include "tools/server/explorer/state/jobs.h"
#include "tools/server/explorer/state/reports.h"
#include "tools/server/explorer/state/traffic.h"
#include "tools/server/rest/service/service.h"

namespace orrery::explorer {

/// What the page's requests share.
struct State {
    explicit State(rest::Service& served) : service(served) {}

    rest::Service& service;
    /// Lets a page notice that the server has been restarted.
    const std::string instance = std::to_string(support::random_bits());
    Recorder recorder;
    Traffic traffic{recorder, service.containers};
    Census census;
    Jobs jobs;
    Reports reports;
};

}  // namespace orrery::explorer
