#include "tools/cli/advice/definition.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/json/text.h"
#include "core/partition/key_definition.h"
#include "core/support/bytes.h"
#include "tools/cli/terminal/terminal.h"

namespace orrery::cli {
namespace {

/// Replaces each character of `text` by what `escape` returns for the character and for its sanitized form.
std::string escaped(std::string_view text,
                    std::string (*escape)(std::string_view character, const std::string& shown)) {
    std::string result;
    while (!text.empty()) {
        const std::string_view character(text.begin(),
                                         std::find_if(text.begin() + 1, text.end(), bytes::starts_character));
        result += escape(character, sanitized(character));
        text.remove_prefix(character.size());
    }
    return result;
}

std::string escape_for_bicep(std::string_view character, const std::string& shown) {
    if (character == "\\" || character == "'" || character == "$") return "\\" + shown;
    return shown.starts_with("\\u") ? "\\u{" + shown.substr(2) + "}" : shown;
}

std::string bicep_string(std::string_view text) {
    return "'" + escaped(text, escape_for_bicep) + "'";
}

std::string bicep_array(const std::vector<std::string>& texts) {
    std::vector<std::string> strings;
    for (const std::string& text : texts) strings.push_back(bicep_string(text));
    return fmt::format("[{}]", fmt::join(strings, ", "));
}

std::string escape_for_shell(std::string_view character, const std::string& shown) {
    if (character == "'") return R"('\'')";
    if (character == shown) return shown;
    std::string bytes;
    for (const char byte : character) bytes += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    return "'$'" + bytes + "''";
}

std::string shell_word(std::string_view text) {
    const auto is_plain = [](char byte) {
        return std::isalnum(static_cast<unsigned char>(byte)) != 0 ||
               std::string_view("/,._-").find(byte) != std::string_view::npos;
    };
    return std::ranges::all_of(text, is_plain) ? std::string(text) : "'" + escaped(text, escape_for_shell) + "'";
}

std::string to_bicep(const ContainerName& name, const ContainerProperties& keys) {
    std::string unique_keys;
    for (const auto& paths : keys.unique_keys)
        unique_keys += fmt::format("          {{ paths: {} }}\n", bicep_array(paths));
    if (!unique_keys.empty())
        unique_keys = "      uniqueKeyPolicy: {\n        uniqueKeys: [\n" + unique_keys + "        ]\n      }\n";
    return fmt::format(
        R"(resource container 'Microsoft.DocumentDB/databaseAccounts/sqlDatabases/containers@2024-05-15' = {{
  parent: database
  name: {0}
  properties: {{
    resource: {{
      id: {0}
      partitionKey: {{
        paths: {1}
        kind: '{2}'
        version: 2
      }}
{3}    }}
  }}
}})",
        bicep_string(name.container), bicep_array(keys.partition_key),
        to_string(partition::KeyDefinition(keys.partition_key).kind()), unique_keys);
}

std::string to_command(const ContainerName& name, const ContainerProperties& keys) {
    const auto list = [](const std::vector<std::string>& paths) {
        return shell_word(fmt::to_string(fmt::join(paths, ",")));
    };
    std::string command = fmt::format("orrery create -c {} --partition-key {}",
                                      shell_word(name.database + "/" + name.container), list(keys.partition_key));
    for (const auto& paths : keys.unique_keys) command += " --unique-key " + list(paths);
    return command;
}

}  // namespace

Definition::Definition(const ContainerName& name, const ContainerProperties& keys)
    : json(ContainerProperties{
          .id = name.container, .partition_key = keys.partition_key, .unique_keys = keys.unique_keys}
               .to_json()),
      bicep(to_bicep(name, keys)),
      command(to_command(name, keys)) {}

}  // namespace orrery::cli
