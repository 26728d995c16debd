#include "tools/server/explorer/api/call.h"

#include "core/json/checks.h"

namespace orrery::explorer {

std::string Call::text(std::string_view name) const {
    return optional_text(json::view(arguments).member(name), name);
}

bool Call::flag(std::string_view name) const {
    return expect_optional(json::view(arguments).member(name), json::Type::Boolean, name).is_true();
}

std::uint64_t Call::number(std::string_view name, std::uint64_t otherwise, std::uint64_t most) const {
    const json::Value given = expect_optional(json::view(arguments).member(name), json::Type::Number, name);
    if (!given.is_defined()) return otherwise;
    const std::int64_t whole = given.to_integer().value_or(-1);
    if (whole < 0 || std::cmp_greater(whole, most))
        refuse("{} must be a whole number from 0 to {}, not {}", name, most, json::to_brief_text(given));
    return static_cast<std::uint64_t>(whole);
}

rest::Target Call::target() const {
    const std::string link = fmt::format("dbs/{}/colls/{}", text("database"), text("container"));
    const rest::Address address = rest::Address::of_link(link);
    if (!address.is_in_container() || address.steps() != 2) fail(Status::NotFound, "there is no {}", quote(link));
    return state.service.containers.open(address);
}

PartitionKey Call::key(const rest::Target& target) const {
    PartitionKey key;
    for (const json::Value value :
         expect_optional(json::view(arguments).member("key"), json::Type::Array, "key").elements())
        key.push_back(Json::parse(expect(value, json::Type::String, "a value of the key").as_string()));
    target.key().prefix(key);  // This refuses a key that has too many values.
    return key;
}

}  // namespace orrery::explorer
