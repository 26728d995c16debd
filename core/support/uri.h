#pragma once

// Keeps the secrets in the URI of a cluster out of messages.

#include <string>
#include <string_view>

namespace orrery::support {

/// Whether `text` holds the start of a MongoDB URI, even a mistyped one.
bool has_cluster_uri(std::string_view text);

/// Replaces each MongoDB URI in `text` that has a user or options, well formed or not, by "mongodb://...".
std::string hide_passwords(std::string_view text);

}  // namespace orrery::support
