#pragma once

// Estimates as the advice words them, with no more digits than they deserve.

#include <string>

namespace orrery::advisor {

/// "37%", "4.2%", "<0.1%". Only all is "100%".
std::string percent(double share);
/// To three significant digits: "2.5", "48", "12,300".
std::string roughly(double number);
/// "20 GB", "4.5 MB"
std::string size_text(double bytes);

}  // namespace orrery::advisor
