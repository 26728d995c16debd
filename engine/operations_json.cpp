// Reads patches and batch operations from the service's JSON.

#include <array>

#include <boost/algorithm/string/predicate.hpp>

#include "core/json/checks.h"
#include "orrery/item.h"

namespace orrery {
namespace {

using json::Type;
using json::Value;

/// `names` are in the order of the enumerators.
template <typename Kind>
Kind read_kind(Value operation, std::string_view member, const std::array<std::string_view, 6>& names) {
    const std::string_view name = expect(operation.member(member), Type::String, member).as_string();
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (boost::iequals(name, names[i])) return static_cast<Kind>(i);
    }
    refuse("{} must be {}, {}, {}, {}, {} or {}, not {}", member, names[0], names[1], names[2], names[3], names[4],
           names[5], quote(name));
}

PatchOperation read_patch_operation(Value operation) {
    expect(operation, Type::Object, "a patch operation");
    return {
        .kind = read_kind<PatchOperation::Kind>(operation, "op", {"add", "set", "replace", "remove", "incr", "move"}),
        .path =
            std::string(expect(operation.member("path"), Type::String, "the path of a patch operation").as_string()),
        .value = json::own(operation.member("value")),
        .from = optional_text(operation.member("from"), "from")};
}

}  // namespace

Patch Patch::from_json(const Json& json) {
    const Value patch = json::view(json);
    const Value operations = patch.is_array() ? patch : patch.member("operations");
    Patch read{.condition = optional_text(patch.member("condition"), "the condition of a patch")};
    for (const Value operation : expect(operations, Type::Array, "the list of a patch's operations").elements()) {
        read.operations.push_back(read_patch_operation(operation));
    }
    return read;
}

BatchOperation BatchOperation::from_json(const Json& json) {
    const Value operation = expect(json::view(json), Type::Object, "a batch operation");
    BatchOperation read{
        .kind = read_kind<Kind>(operation, "operationType", {"Create", "Upsert", "Replace", "Read", "Delete", "Patch"}),
        .id = optional_text(operation.member("id"), "id"),
        .if_match = optional_text(operation.member("ifMatch"), "ifMatch")};
    if (read.kind == Kind::Create || read.kind == Kind::Upsert || read.kind == Kind::Replace) {
        read.item = json::to_text(expect(operation.member("resourceBody"), Type::Object, "resourceBody"));
    } else {
        expect(operation.member("id"), Type::String, "the id of a batch operation");
    }
    if (read.kind == Kind::Patch) read.patch = orrery::Patch::from_json(json["resourceBody"]);
    return read;
}

}  // namespace orrery
