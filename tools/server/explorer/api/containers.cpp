// Describes databases and containers. The page creates, changes and deletes them through the REST API.

#include "core/json/checks.h"
#include "core/json/members.h"
#include "tools/cli/output/output.h"
#include "tools/server/explorer/api/endpoints.h"
#include "tools/server/rest/routes/routes.h"

namespace orrery::explorer {
namespace {

using engine::Resource;

Json throughput_json(const std::optional<Throughput>& throughput) {
    if (!throughput) return {};
    return Json::object({{"units", throughput->request_units}, {"autoscale", throughput->autoscale}});
}

Json container_summary(const Resource& container) {
    return Json::object(
        {{"id", container.id()}, {"rid", container.body()["_rid"]}, {"etag", container.body()["_etag"]}});
}

/// Returns undefined if it has been dropped meanwhile.
Json database_summary(const Resource& database) try {
    return Json::object(
        {{"id", database.id()},
         {"rid", database.body()["_rid"]},
         {"throughput", throughput_json(database.throughput())},
         {"containers", cli::json_array(database.children(ResourceKind::Container), container_summary)}});
} catch (const Error& error) {
    if (error.status() != Status::NotFound) throw;
    return {};
}

template <typename Open>
auto if_present(const Open& open) -> std::optional<decltype(open())> try {
    return open();
} catch (const Error& error) {
    if (error.status() != Status::NotFound) throw;
    return std::nullopt;
}

std::vector<std::string> texts_of(const Call& call, std::string_view name) {
    std::vector<std::string> texts;
    for (const json::Value each :
         expect_optional(json::view(call.arguments).member(name), json::Type::Array, name).elements())
        texts.push_back(optional_text(each, name));
    return texts;
}

/// Each text lists the paths of one unique key, as `--unique-key` does.
Json unique_key_policy(const std::vector<std::string>& texts) {
    const auto unique_key = [](const std::string& text) {
        return Json::object({{"paths", cli::json_array(partition::split_paths(text))}});
    };
    return Json::object({{"uniqueKeys", cli::json_array(texts, unique_key)}});
}

}  // namespace

Json list_account(const Call& call) {
    call.state.jobs.sweep();
    const rest::Service& service = call.state.service;
    const std::vector<Resource> databases = Resource(service.account).children(ResourceKind::Database);
    return Json::object({{"instance", call.state.instance},
                         {"maxKeyLevels", partition::max_levels},
                         {"containerSettings", service.options.container_settings},
                         {"databases", cli::json_array(databases, database_summary)}});
}

Json describe_container(const Call& call) {
    const rest::Target target = call.target();
    const Container& container = target.container();
    const ContainerProperties properties = container.properties();
    Json editable = properties.definition;
    for (const auto& [name, value] : properties.definition.members()) {
        if (name.starts_with('_')) editable.erase(name);
    }
    return Json::object({{"rid", properties.definition["_rid"]},
                         {"etag", properties.definition["_etag"]},
                         {"definition", editable},
                         {"paths", cli::json_array(properties.partition_key)},
                         {"uniqueKeys", Json::from(properties.unique_keys)},
                         {"physicalLimit", properties.max_physical_partition_bytes},
                         {"logicalLimit", properties.max_logical_partition_bytes},
                         {"throughput", throughput_json(container.throughput())},
                         {"warnings", cli::json_array(container.warnings())}});
}

/// Creates the container in an account that is thrown away, so every rule is applied by its usual code. Each setting is
/// tried by itself, to tell which of them are at fault. The throughput is in the REST API's headers. The answer
/// has the `definition` with the key of the `levels` and with the `uniqueKeys`.
Json check_container(const Call& call) {
    Json definition =
        json::own(expect(json::view(call.arguments).member("definition"), json::Type::Object, "definition"));
    const std::string name = call.text("database");
    const auto existing = if_present([&] { return call.state.service.account.database(name); });
    const Account scratch = Account::in_memory();

    Json problems = Json::object();
    const auto attempt = [&](std::string_view setting, const auto& work) {
        try {
            work();
        } catch (const Error& error) {
            problems.set(setting, error_json(error));
        }
    };
    const auto create = [&](const Json& tried, const ContainerOptions& options) {
        const Database database = scratch.create_database(std::to_string(scratch.databases().size()),
                                                          existing ? existing->throughput() : std::nullopt);
        return database.create_container(ContainerProperties::from_json(tried), options);
    };
    const Json plain = Json::parse(R"({"id": "plain", "partitionKey": {"paths": ["/id"]}})");
    attempt("partitionKey",
            [&] { definition.set("partitionKey", partition::KeyDefinition(texts_of(call, "levels"), 2).to_json()); });
    attempt("uniqueKeyPolicy", [&] {
        const std::vector<std::string> texts = texts_of(call, "uniqueKeys");
        if (!texts.empty()) definition.set("uniqueKeyPolicy", unique_key_policy(texts));
    });
    ContainerOptions options;
    attempt("database", [&] { existing ? void() : void(Account::in_memory().create_database(name)); });
    attempt("throughput", [&] { create(plain, options = {rest::read_throughput(call.request)}); });
    for (const auto& setting : definition.members())
        attempt(setting.first, [&] { create(with_member(plain, setting.first, setting.second), {}); });
    attempt("id", [&] {
        const std::string id = optional_text(json::view(definition).member("id"), "id");
        if (existing && !id.empty() && if_present([&] { return existing->container(id); }))
            fail(Status::Conflict, "the database has a container {} already", quote(id));
    });

    std::vector<std::string> warnings;
    if (problems.view().size() == 0) attempt("all", [&] { warnings = create(definition, options).warnings(); });
    return Json::object({{"definition", definition}, {"problems", problems}, {"warnings", cli::json_array(warnings)}});
}

}  // namespace orrery::explorer
