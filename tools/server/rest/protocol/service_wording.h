#pragma once

#include <string>
#include <string_view>

namespace orrery::rest {

/// The service's sentence for the refusal that the library describes by `message`, or an empty string if none is known.
/// Applications and their tests look for these sentences.
std::string service_wording(std::string_view message);

}  // namespace orrery::rest
