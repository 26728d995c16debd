#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "orrery/account.h"
#include "tools/server/rest/service/options.h"

namespace orrery::harness {

/// The containers that a server starts with. In its folder, `DATABASE/NAME/container.json` defines a container, and the
/// other files of `DATABASE/NAME` hold its items. All of it is checked and kept in memory, so a fault in a file changes
/// no account, and later changes to the files have no effect.
class Seed {
public:
    Seed() = default;
    /// The items of containers that `account` already has are not read. The server's `options` give the quotas, and the
    /// settings of a definition that has none. Throws an Error that names the file or folder at fault.
    Seed(const std::filesystem::path& folder, const std::optional<Account>& account, const rest::Options& options);

    /// Creates and fills the containers that are missing, and finishes any that an earlier call left unfinished. Each
    /// item is a write of its own, in the order of the files, as if an application had made them.
    void plant(const Account& account) const;

private:
    struct ContainerSeed {
        std::filesystem::path folder;
        DefinitionFile definition;
        std::vector<Json> items{};
    };
    struct DatabaseSeed {
        std::string id;
        std::optional<Throughput> throughput{};
        std::vector<ContainerSeed> containers{};
        std::size_t missing = 0;  ///< How many of the database and its containers the account lacks.
    };

    static DatabaseSeed read_database(const std::filesystem::path& folder, const std::optional<Account>& account,
                                      const rest::Options& options);

    std::vector<DatabaseSeed> databases_;
};

}  // namespace orrery::harness
