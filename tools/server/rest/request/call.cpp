#include "tools/server/rest/request/call.h"

#include "core/json/checks.h"
#include "tools/server/rest/protocol/text.h"

namespace orrery::rest {
namespace {

using json::Type;
using json::Value;

constexpr std::string_view pre_triggers_header = "x-ms-documentdb-pre-trigger-include";
constexpr std::string_view post_triggers_header = "x-ms-documentdb-post-trigger-include";

constexpr std::int64_t default_page_size = 100;
/// The page size for a client that lets the server choose. A page of items usually reaches its 4 MB limit first.
constexpr std::size_t largest_chosen_page_size = 10'000;

Json parse_part(std::string_view text, std::string_view part) try {
    return Json::parse(text);
} catch (const Error& error) {
    throw Error(error.status(), fmt::format("{}: {}", part, error.message()), error.details());
}

std::vector<std::string> read_list(std::string_view list) {
    std::vector<std::string> entries;
    for (const std::string_view entry : split(list, ',')) {
        entries.emplace_back(entry.substr(std::min(entry.find_first_not_of(' '), entry.size())));
    }
    return entries;
}

bool has_content_type(const Call& call, std::string_view type) {
    return http::equal_ignoring_case(call.header("content-type").substr(0, type.size()), type);
}

}  // namespace

Json Call::json_header(std::string_view name) const {
    const std::string_view value = header(name);
    return value.empty() ? Json() : parse_part(value, name);
}

std::optional<std::int64_t> Call::integer_header(std::string_view name) const {
    const std::string_view value = header(name);
    const std::optional<std::int64_t> number = parse_integer(value);
    if (!number && !value.empty()) refuse("{} must be a whole number, not {}", name, quote(value));
    return number;
}

std::string Call::url_of(std::string_view path) const {
    const std::string_view scheme = service.options.is_https ? "https://" : "http://";
    const std::string_view host = header("host");
    std::string url;
    url.reserve(scheme.size() + host.size() + path.size());
    url.append(scheme).append(host).append(path);
    return url;
}

std::string_view Call::text() const {
    return json::without_byte_order_mark(request.body);
}

Json Call::any_body() const {
    return parse_part(text(), "the body of the request");
}

Json Call::body(Type type) const {
    Json parsed = any_body();
    expect(json::view(parsed), type, "the body of the request");
    return parsed;
}

bool Call::is_query() const {
    return is("POST") && (flag("x-ms-documentdb-isquery") || has_content_type(*this, "application/query+json"));
}

QuerySpec Call::query() const {
    if (has_content_type(*this, "application/sql")) return {std::string(text())};
    const Json parsed = body();
    const Value spec = json::view(parsed);
    QuerySpec read{.sql = std::string(expect(spec.member("query"), Type::String, "query").as_string()),
                   .resume_filter = parsed["resumeFilter"]};
    for (const Value parameter : expect_optional(spec.member("parameters"), Type::Array, "parameters").elements()) {
        const Value name = expect(parameter.member("name"), Type::String, "the name of a parameter");
        read.parameters.push_back({std::string(name.as_string()), json::own(parameter.member("value"))});
    }
    return read;
}

std::size_t Call::page_size() const {
    const std::int64_t size = integer_header("x-ms-max-item-count").value_or(default_page_size);
    if (size == -1) return largest_chosen_page_size;
    if (size < 0) refuse("x-ms-max-item-count must be at least -1, not {}", size);
    return static_cast<std::size_t>(size == 0 ? default_page_size : size);
}

scripting::Triggers Call::triggers() const {
    scripting::Triggers named{read_list(header(pre_triggers_header)), read_list(header(post_triggers_header))};
    if (named.pre.size() > 1 || named.post.size() > 1)
        refuse("a write can name at most 1 pre-trigger and 1 post-trigger");
    return named;
}

bool Call::has_triggers() const {
    return !header(pre_triggers_header).empty() || !header(post_triggers_header).empty();
}

QueryOptions Call::query_options() const {
    return {.page_size = page_size(),
            .continuation = std::string(header("x-ms-continuation")),
            .time_limit = service.options.query_time_limit};
}

}  // namespace orrery::rest
