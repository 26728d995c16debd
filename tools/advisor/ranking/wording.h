#pragma once

// Formats estimates for the advice, with no more digits than their precision supports.

#include <string>

namespace orrery::advisor {

/// Such as "37%", "4.2%" or "<0.1%". A share just below 1 is ">99%", never "100%".
std::string percent(double share);
/// To three significant digits: "2.5", "48", "12,300".
std::string roughly(double number);
/// "20 GB", "4.5 MB"
std::string size_text(double bytes);

}  // namespace orrery::advisor
