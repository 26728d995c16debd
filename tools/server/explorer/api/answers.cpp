#include "tools/server/explorer/api/answers.h"

#include "tools/cli/output/output.h"
#include "tools/cli/terminal/terminal.h"

namespace orrery::explorer {

Json key_json(const PartitionKey& key) {
    return cli::json_array(key, [](const Json& value) { return value.is_defined() ? value.text() : "{}"; });
}

Json name_json(const rest::Target& target, json::Value item) {
    const Json key = partition::to_json(target.key().key_of(item));
    return Json::object({{"id", json::own(item.member("id"))}, {"key", key_json(key.elements())}});
}

Json unless_empty(std::string_view text) {
    return text.empty() ? Json() : Json(text);
}

Json error_json(const Error& error) {
    const auto& position = error.details().position;
    return Json::object({{"message", cli::sanitized(error.message(), cli::Layout::Kept)},
                         {"hint", unless_empty(cli::sanitized(error.details().hint, cli::Layout::Kept))},
                         {"start", position ? Json(position->span.start) : Json()},
                         {"end", position ? Json(position->span.end) : Json()}});
}

}  // namespace orrery::explorer
