#include "tools/server/harness/seed.h"

#include <algorithm>

#include "core/json/checks.h"
#include "core/json/files/file_names.h"
#include "core/json/members.h"
#include "tools/cli/arguments/input.h"
#include "tools/cli/arguments/settings.h"
#include "tools/cli/terminal/terminal.h"
#include "tools/server/harness/seed_items.h"
#include "tools/server/rest/request/definition.h"
#include "tools/server/rest/request/quotas.h"

namespace orrery::harness {
namespace {

namespace fs = std::filesystem;

using rest::own_settings;

/// A container has this among its own settings until its items are stored, so an interrupted start can be finished.
constexpr std::string_view unfinished_mark = "seeding";

[[noreturn]] void refuse_layout(const fs::path& path, std::string_view fault) {
    throw Error(Status::BadRequest, fmt::format("{}: {}", path.string(), fault),
                {.hint = "a seed has DATABASE/NAME/container.json for each container, with its item files beside it"});
}

/// Runs `work`, and puts `path` before the message of an Error.
template <typename Work>
auto blaming(const fs::path& path, Work work) try {
    return work();
} catch (const Error& error) {
    throw Error(error.status(), path.string() + ": " + error.message(), error.details());
}

/// The folders in `folder`, in order of name. A file of data there is misplaced, and others, such as a README, are not.
std::vector<fs::path> folders_in(const fs::path& folder) try {
    std::vector<fs::path> folders;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        const std::string name = entry.path().filename();
        if (name.starts_with('.')) continue;
        if (entry.is_directory()) {
            folders.push_back(entry.path());
        } else if (json::format_of_name(name) != json::NamedFormat::Unknown) {
            refuse_layout(entry.path(), "this file is not in the folder of a container");
        }
    }
    std::ranges::sort(folders);
    return folders;
} catch (const fs::filesystem_error& error) {
    refuse_layout(folder, error.code().message());
}

DefinitionFile read_seed_definition(const fs::path& folder, const std::string& database, const rest::Options& options) {
    const fs::path path = folder / definition_name;
    if (!fs::exists(path)) refuse_layout(folder, "this folder has no container.json");
    const std::string text = cli::read_text_file(path);
    return blaming(path, [&] {
        DefinitionFile file = DefinitionFile::read(text, {.database = database, .container = folder.filename()});
        for (const std::string& warning : file.warnings) cli::say("warning: " + warning);
        file.properties.id = folder.filename();
        if (!file.properties.definition[own_settings].is_defined())
            file.properties = ContainerProperties::from_json(
                with_member(file.properties.to_json(), own_settings, options.container_settings));
        for (const std::optional<Throughput>& throughput : {file.throughput, file.shared_throughput}) {
            if (throughput) rest::check_throughput_quota(options, *throughput);
        }
        return file;
    });
}

std::optional<Container> find_container(const Account& account, std::string_view database, std::string_view id) try {
    return account.database(database).container(id);
} catch (const Error& error) {
    if (error.status() != Status::NotFound) throw;
    return std::nullopt;
}

bool is_unfinished(const Container& container) {
    return container.properties().definition[own_settings][unfinished_mark].is_defined();
}

std::vector<Json> try_container(const Database& trial, const fs::path& folder, DefinitionFile definition) {
    definition.properties.throttle = false;
    const Container container = blaming(folder / definition_name, [&] {
        return trial.create_container(definition.properties, {.throughput = definition.throughput});
    });
    cli::report_warnings(container);
    return read_seed_items(folder, container);
}

bool has_database(const Account& account, std::string_view id) {
    return std::ranges::any_of(account.databases(), [&](const Database& each) { return each.id() == id; });
}

}  // namespace

Seed::Seed(const fs::path& folder, const std::optional<Account>& account, const rest::Options& options) {
    std::size_t missing = 0;
    for (const fs::path& each : folders_in(folder))
        missing += databases_.emplace_back(read_database(each, account, options)).missing;
    if (databases_.empty()) refuse_layout(folder, "this folder has no database");
    blaming(folder, [&] { rest::check_account_quota(options, account, missing); });
}

Seed::DatabaseSeed Seed::read_database(const fs::path& folder, const std::optional<Account>& account,
                                       const rest::Options& options) {
    DatabaseSeed seed{.id = folder.filename()};
    if (!account || !has_database(*account, seed.id)) ++seed.missing;
    for (const fs::path& each : folders_in(folder)) {
        const DefinitionFile definition = read_seed_definition(each, seed.id, options);
        if (!seed.throughput) seed.throughput = definition.shared_throughput;
        const std::optional<Container> stored =
            account ? find_container(*account, seed.id, definition.properties.id) : std::nullopt;
        // For a container that exists, this only checks that it has the keys of the definition.
        if (stored)
            blaming(each, [&] { account->database(seed.id).create_container_if_not_exists(definition.properties); });
        if (!stored) ++seed.missing;
        if (!stored || is_unfinished(*stored)) seed.containers.push_back({each, definition});
    }
    const Account trial = Account::in_memory();
    const Database database = blaming(folder, [&] { return trial.create_database(seed.id, seed.throughput); });
    for (ContainerSeed& each : seed.containers) each.items = try_container(database, each.folder, each.definition);
    return seed;
}

void Seed::plant(const Account& account) const {
    for (const DatabaseSeed& seed : databases_) {
        const Database database = account.create_database_if_not_exists(seed.id, seed.throughput);
        for (const auto& [folder, definition, items] : seed.containers) {
            ContainerProperties marked = definition.properties;
            marked.definition = with_member(marked.definition, own_settings,
                                            with_member(marked.definition[own_settings], unfinished_mark, true));
            marked.throttle = false;
            const Container container =
                database.create_container_if_not_exists(marked, {.throughput = definition.throughput});
            if (!is_unfinished(container)) continue;
            for (const Json& item : items) container.upsert_item(item);
            container.replace(definition.properties);
        }
    }
}

}  // namespace orrery::harness
