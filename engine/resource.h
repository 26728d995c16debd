#pragma once

#include <memory>

#include "engine/internal.h"
#include "engine/state.h"

namespace orrery::engine {

struct Resource::State {
    std::shared_ptr<AccountState> account;
    store::Resource stored;
};

}  // namespace orrery::engine
