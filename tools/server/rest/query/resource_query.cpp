// The resources go into a container in memory, each inside an item so that it keeps its system properties, and the
// query's `FROM root` becomes `FROM root.resource AS root`.

#include "tools/server/rest/query/resource_query.h"

#include <algorithm>

#include "orrery/account.h"

namespace orrery::rest {
namespace {

using namespace syntax;
using Tree = syntax::Query;

constexpr const char* wrapping_member = "resource";

Tree unwrapping(Tree query);

ExpressionPtr unwrapping(const ExpressionPtr& collection) {
    Expression changed = *collection;
    if (auto* property = std::get_if<Property>(&changed.node)) {
        property->object = unwrapping(property->object);
    } else if (auto* subscript = std::get_if<Subscript>(&changed.node)) {
        subscript->container = unwrapping(subscript->container);
    } else if (auto* subquery = std::get_if<Subquery>(&changed.node)) {
        subquery->query = std::make_shared<const Tree>(unwrapping(*subquery->query));
    } else {
        changed.node = Property{collection, {wrapping_member, {}}};
    }
    return std::make_shared<const Expression>(std::move(changed));
}

Tree unwrapping(Tree query) {
    if (query.sources.empty()) return query;
    Source& source = query.sources.front();
    if (source.collection->as<Name>() != nullptr && !source.alias)
        source.alias = syntax::implied_name(*source.collection);
    source.collection = unwrapping(source.collection);
    return query;
}

}  // namespace

// The original text is planned first, so that an error's position refers to what the client wrote.
ResourceQuery::ResourceQuery(std::string_view sql, const Parameters& parameters)
    : query_(orrery::Query::parse(sql)),
      parameters_(engine::with_the_rest_undefined(parameters, query_)),
      traits_(engine::traits_of(query_, parameters_, {})),
      rewritten_(unwrapping(query_.tree())) {}

/// Whether the query's only source is the resources themselves.
bool ResourceQuery::reads_resources_whole() const {
    const std::vector<Source>& sources = query_.tree().sources;
    return sources.size() == 1 && !sources.front().iterates && sources.front().collection->as<Name>() != nullptr;
}

bool ResourceQuery::is_row_by_row() const {
    return reads_resources_whole() && engine::goes_item_by_item(query_);
}

std::optional<std::string> ResourceQuery::required_text(std::string_view member) const {
    const ExpressionPtr& filter = query_.tree().where;
    const auto* comparison = filter && reads_resources_whole() ? filter->as<Binary>() : nullptr;
    if (comparison == nullptr || comparison->op != BinaryOperator::Equal) return std::nullopt;
    const auto* property = comparison->left->as<Property>();
    if (property == nullptr || property->name.text != member || property->object->as<Name>() == nullptr) {
        return std::nullopt;
    }
    Json value;
    if (const auto* literal = comparison->right->as<Literal>()) value = literal->value;
    if (const auto* parameter = comparison->right->as<syntax::Parameter>()) {
        const auto given = std::ranges::find(parameters_, parameter->name, &orrery::Parameter::name);
        if (given != parameters_.end()) value = given->value;
    }
    return value.type() == Json::Type::String ? std::optional(value.as_string()) : std::nullopt;
}

Rows ResourceQuery::run(const std::vector<Json>& resources, const QueryOptions& options) const {
    const Container container =
        Account::in_memory().create_database("feed").create_container({.id = "feed", .partition_key = {"/none"}});
    for (const Json& resource : resources) {
        container.create_item(Json::object({{"id", resource["id"]}, {wrapping_member, resource}}));
    }
    return container.query(rewritten_, parameters_, options);
}

}  // namespace orrery::rest
