#pragma once

// Keeps the pages of other sites away from the explorer, and users' data from acting as code in it.

#include "tools/server/http/message.h"

namespace orrery::explorer {

struct Site {
    bool is_loopback;
    bool is_https;
};

/// Throws Error{Forbidden} for a request from a page of another origin. On loopback it also refuses a foreign `Host`,
/// which is how a site arrives that has pointed its own name at this machine.
void check_sender(const http::Request& request, Site site);

/// Lets a page load from this server alone, run no inline code and turn no string into markup. Headers that the
/// response already has are kept.
void add_page_policy(http::Response& response);
/// For the advisor's report, which has inline styles: it runs nothing, loads nothing, and has no origin.
void add_report_policy(http::Response& response);

}  // namespace orrery::explorer
