#include "core/indexing/search_indexes.h"

#include <algorithm>
#include <unordered_map>

#include "core/indexing/full_text_policy.h"
#include "core/indexing/path_rules.h"
#include "core/partition/system_properties.h"

namespace orrery::indexing {
namespace {

using json::Value;

bool is_stored_in_item(std::string_view path, Value definition) {
    const auto steps = split_steps(path);
    if (steps.empty() || !steps.front() || is_system_property(*steps.front())) return false;
    for (const Value property : definition.member("computedProperties").elements()) {
        const Value name = property.member("name");
        if (name.is_string() && name.as_string() == *steps.front()) return false;
    }
    return true;
}

/// Calls `visit(path, entry)` for each entry of `list` that has a path.
template <typename Visit>
void for_each_path(Value list, const Visit& visit) {
    for (const Value entry : list.elements()) {
        if (const Value path = entry.member("path"); path.is_string()) visit(path.as_string(), entry);
    }
}

}  // namespace

std::vector<SearchIndex> search_indexes(Value definition) {
    const Value policy = definition.member("indexingPolicy");
    if (!PathRules::indexes_anything(policy)) return {};
    std::vector<SearchIndex> indexes;

    const TextLanguages languages(definition.member("fullTextPolicy"));
    for_each_path(policy.member("fullTextIndexes"), [&](std::string_view text, Value /*entry*/) {
        if (!is_stored_in_item(text, definition)) return;
        const ColumnPath path = ColumnPath::parse(text);
        indexes.push_back({SearchIndex::Kind::FullText, std::string(text), path, std::string(languages.tag_of(path))});
    });

    std::unordered_map<std::string_view, std::int64_t> dimensions;
    for_each_path(definition.member("vectorEmbeddingPolicy").member("vectorEmbeddings"), [&](std::string_view text,
                                                                                             Value embedding) {
        dimensions[text] = std::max<std::int64_t>(embedding.member("dimensions").to_integer().value_or(0), 0);
    });
    for_each_path(policy.member("vectorIndexes"), [&](std::string_view text, Value /*entry*/) {
        if (!is_stored_in_item(text, definition)) return;
        indexes.push_back({.kind = SearchIndex::Kind::Vector,
                           .path_text = std::string(text),
                           .path = ColumnPath::parse(text),
                           .dimensions = static_cast<std::size_t>(dimensions[text])});
    });
    return indexes;
}

}  // namespace orrery::indexing
