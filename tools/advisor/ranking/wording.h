#pragma once

// Formats estimates for the advice, with no more digits than their precision supports.

#include <string>

namespace orrery::advisor {

/// Formats a share as "37%", "4.2%" or "<0.1%". A share just below 1 is ">99%", never "100%".
std::string percent(double share);
/// Rounds to at most three significant digits, as in "2.5", "48" or "12,300".
std::string roughly(double number);
/// Formats a size such as "20 GB" or "4.5 MB".
std::string size_text(double bytes);

}  // namespace orrery::advisor
