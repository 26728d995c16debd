#pragma once

#include <cstdint>

namespace orrery {

/// The kinds of node in an account's tree of resources. These values are stored, so they must not change.
enum class ResourceKind : std::uint8_t {
    Database,
    Container,
    User,
    Permission,
    StoredProcedure,
    Trigger,
    UserDefinedFunction,
    ClientEncryptionKey,
};

}  // namespace orrery
