#include "core/json/members.h"

#include "core/json/builder.h"

namespace orrery {

Json with_member(const Json& object, std::string_view name, const Json& value) {
    json::Builder out;
    out.begin_object();
    for (const json::Member member : json::view(object).members()) {
        if (member.name != name || value.is_defined()) out.add(member.name, member.value);
    }
    return out.add(name, json::view(value)).end().json();
}

Json with_defaults(Json object, const Json& defaults) {
    for (const auto& [name, value] : defaults.members()) {
        if (object[name].type() <= json::Type::Null) object = with_member(object, name, value);
    }
    return object;
}

}  // namespace orrery
