#pragma once

// A container's name, partition key and unique keys, as snippets that a user can paste.

#include <string>

#include "tools/cli/arguments/options.h"

namespace orrery::cli {

struct Definition {
    Definition(const ContainerName& name, const ContainerProperties& keys);

    Json json;
    std::string bicep;
    std::string command;  ///< For bash or zsh.
};

}  // namespace orrery::cli
