#include "core/indexing/full_text_policy.h"

#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

namespace orrery::indexing {
namespace {

constexpr std::string_view service_tags[] = {"en-US", "de-DE", "es-ES", "fr-FR", "it-IT", "pt-BR", "pt-PT"};

std::string_view text_or(json::Value value, std::string_view otherwise) {
    return value.is_string() ? value.as_string() : otherwise;
}

}  // namespace

TextLanguages::TextLanguages(json::Value policy)
    : default_tag_(text_or(policy.member("defaultLanguage"), service_tags[0])) {
    for (const json::Value entry : policy.member("fullTextPaths").elements()) {
        const json::Value path = entry.member("path");
        const json::Value tag = entry.member("language");
        if (path.is_string() && tag.is_string()) tags_[ColumnPath::parse(path.as_string()).text()] = tag.as_string();
    }
}

std::string_view TextLanguages::tag_of(const std::optional<ColumnPath>& path) const {
    const auto found = path ? tags_.find(path->text()) : tags_.end();
    return found != tags_.end() ? found->second : default_tag_;
}

bool is_service_language(std::string_view tag) {
    return std::ranges::any_of(service_tags, [&](std::string_view known) { return boost::iequals(known, tag); });
}

std::string service_languages() {
    return fmt::format("{}", fmt::join(service_tags, ", "));
}

}  // namespace orrery::indexing
