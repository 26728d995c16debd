#include "tools/server/harness/seed_items.h"

#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>

#include "core/json/checks.h"
#include "core/json/files/file_names.h"
#include "core/json/files/item_reader.h"
#include "core/json/files/text_input.h"
#include "core/json/members.h"
#include "core/partition/key_definition.h"
#include "core/partition/system_properties.h"
#include "core/support/hash.h"
#include "core/support/random.h"
#include "tools/cli/arguments/input.h"
#include "tools/cli/terminal/terminal.h"

namespace orrery::harness {
namespace {

/// Only a file that is named as data is read, so that a backup beside it, such as items.json.bak, adds no items.
std::vector<ImportSource> item_files_in(const std::filesystem::path& folder) {
    std::vector<ImportSource> files;
    for (const ImportSource& file : json::expand_folders({{folder}})) {
        if (file.name == folder / definition_name) continue;
        if (json::format_of_name(file.name) != json::NamedFormat::Unknown) {
            files.push_back(file);
        } else {
            cli::say(fmt::format("warning: {} is left out, since it is not named as JSON or CSV", file.name));
        }
    }
    return files;
}

/// Finds a definition that lies too deep, or a copy of one, such as container-old.json.
void refuse_definition(const std::filesystem::path& file, const Json& item) {
    const bool has_key = json::view(item).member("partitionKey").member("paths").is_array();
    const std::string name = file.filename();
    if (name != definition_name && !(has_key && boost::istarts_with(name, "container"))) return;
    throw Error(Status::BadRequest, "this is the definition of a container, and not an item",
                {.hint = "a definition is read only as DATABASE/NAME/container.json"});
}

/// It is the same at every start, so finishing an interrupted start repeats no item.
std::string id_for(const Json& item, std::size_t place) {
    const std::string text = item.text();
    return make_guid(support::quick_hash(text, 2 * place), support::quick_hash(text, 2 * place + 1));
}

void add_items_of(const ImportSource& file, const Container& trial, std::vector<Json>& items) {
    json::TextInput input(file);
    json::ItemReader reader(input, file.name, {.unwraps = true, .warn = json::first_few(cli::warn_of_input)});
    json::Builder parsed;
    for (json::ItemText text; reader.next(text); parsed.clear()) {
        reader.parse(text, parsed);
        try {
            Json item = json::own(parsed.value());
            refuse_definition(file.name, item);
            if (!item["id"].is_defined()) item = with_member(item, "id", id_for(item, items.size()));
            trial.create_item(item);
            items.push_back(std::move(item));
        } catch (const Error& error) {
            throw reader.error_at(text.line, error);
        }
    }
}

/// Items may lack their key, but if all do, its path is likely misspelt.
void warn_of_unused_key(const std::filesystem::path& folder, const Container& trial, const std::vector<Json>& items) {
    const partition::KeyDefinition key(trial.properties().partition_key);
    if (items.empty() || key.is_system_key()) return;
    for (std::size_t level = 0; level < key.levels(); ++level) {
        const auto has_value = [&](const Json& item) { return key.key_of(json::view(item))[level].is_defined(); };
        if (std::ranges::any_of(items, has_value)) continue;
        cli::say(fmt::format("warning: {}: no item has a value at {}, which is in the partition key", folder.string(),
                             key.paths()[level].text));
    }
}

}  // namespace

std::vector<Json> read_seed_items(const std::filesystem::path& folder, const Container& trial) {
    std::vector<Json> items;
    for (const ImportSource& file : item_files_in(folder)) add_items_of(file, trial, items);
    warn_of_unused_key(folder, trial, items);
    return items;
}

}  // namespace orrery::harness
