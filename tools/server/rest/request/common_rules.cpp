#include "tools/server/rest/request/common_rules.h"

#include <chrono>

#include "core/json/checks.h"
#include "tools/server/rest/protocol/text.h"

namespace orrery::rest {
namespace {

constexpr std::size_t max_request_bytes = std::size_t{2} << 20;
/// An item of the largest size may be sent back as it was read, with its system properties.
constexpr std::size_t room_for_system_properties = 1024;

/// A version of the API is a date, such as 2020-07-15.
bool is_api_version(std::string_view text) {
    if (text.size() != 10 || text[4] != '-' || text[7] != '-') return false;
    const auto number = [&](std::size_t start, std::size_t size) {
        return static_cast<unsigned>(std::max<std::int64_t>(parse_integer(text.substr(start, size)).value_or(0), 0));
    };
    const std::chrono::year year(static_cast<int>(number(0, 4)));
    return year >= std::chrono::year(2014) &&
           (year / std::chrono::month(number(5, 2)) / std::chrono::day(number(8, 2))).ok();
}

void check_consistency(const Call& call) {
    const std::string_view text = call.header(consistency_header);
    if (text.empty()) return;
    const Consistency wanted = parse_consistency(text);
    const Consistency offered = call.service.options.consistency;
    // A client learns the account's level from the account document, so it may read that at any level.
    if (wanted <= offered || call.address.steps() == 0) return;
    throw Error(Status::BadRequest,
                fmt::format("the consistency level {} is stronger than the account's, which is {}", to_string(wanted),
                            to_string(offered)),
                {.hint = "if your account has that level, start the server with --consistency"});
}

}  // namespace

void check_common_rules(const Call& call) {
    if (const std::string_view version = call.header("x-ms-version"); !version.empty() && !is_api_version(version))
        refuse("x-ms-version must be a version of the API, such as 2020-07-15, not {}", quote(version));
    check_consistency(call);

    const std::string_view type = call.address.type(2);
    if (type == "docs" || type == "sprocs") parse_session_tokens(call.header(session_token_header));
    const bool is_one_item = type == "docs" && !call.is_query() && !call.flag("x-ms-cosmos-is-batch-request");
    if (call.request.body.size() > max_request_bytes + (is_one_item ? room_for_system_properties : 0)) {
        fail(Status::RequestEntityTooLarge, "Request size is too large: it has {} bytes as sent, and the limit is 2 MB",
             call.request.body.size());
    }
}

}  // namespace orrery::rest
