// What the container's policies say about the paths that a call reads.

#include <algorithm>

#include <fmt/core.h>

#include "core/functions/spatial/spatial.h"
#include "core/indexing/full_text_policy.h"
#include "core/json/checks.h"
#include "planner/binder/binder.h"
#include "planner/rewrite/simplify.h"

namespace orrery::planner {
namespace {

using functions::Function;

bool is_object(const TermPtr& term) {
    return term->kind == TermKind::Object || term->constant.type() == Json::Type::Object;
}

}  // namespace

/// The form that the container's definition gives to `function`.
const Function& Binder::for_container(const Function& function, std::span<const TermPtr> arguments, SourceSpan span) {
    if (function.meaning == functions::Meaning::Spatial && functions::is_planar(definition_))
        return functions::in_plane(function);
    if (function.meaning != functions::Meaning::TextSearch) return function;
    return functions::in_language(function, language_of(*arguments.front(), span));
}

/// Whether the container has an index that can answer a call of `function`.
bool Binder::has_index(const Function& function, std::span<const TermPtr> arguments) {
    using enum functions::Meaning;
    const bool is_distance = function.meaning == Distance;
    if (!is_distance && function.meaning != TextSearch && function.meaning != TextScore) return false;
    const TermPtr& subject = arguments[is_distance && arguments[0]->is_invariant() ? 1 : 0];
    const auto is_known = [&](const TermPtr& argument) { return &argument == &subject || argument->is_invariant(); };
    const bool asks_for_brute_force = is_distance && arguments.size() > 2 && arguments[2]->constant == true;
    const bool is_fuzzy = function.meaning == TextSearch && std::ranges::any_of(arguments, is_object);
    const std::optional<indexing::ColumnPath> path = path_of(*subject);
    if (!path || asks_for_brute_force || is_fuzzy || !std::ranges::all_of(arguments, is_known)) return false;

    if (!search_indexes_) search_indexes_ = indexing::search_indexes(definition_);
    return std::ranges::any_of(*search_indexes_, [&](const indexing::SearchIndex& index) {
        return (index.kind == indexing::SearchIndex::Kind::Vector) == is_distance && index.path.hash() == path->hash();
    });
}

/// A container of release 0.1 may name any language. One that has no stemmer is read as English.
functions::Language Binder::language_of(const Term& text, SourceSpan span) {
    const std::string_view tag = indexing::TextLanguages(definition_.member("fullTextPolicy")).tag_of(path_of(text));
    const std::optional<functions::Language> language = functions::find_language(tag);
    if (!indexing::is_service_language(tag)) {
        caution({"unknown-language"}, span,
                fmt::format("the service refuses the language {} of the fullTextPolicy{}: change it to one of {}",
                            quote(tag), language ? "" : ", and the text is read as English",
                            indexing::service_languages()));
    }
    return language.value_or(functions::Language::English);
}

/// The term that `term` only passes on a value of, or null. `names`, last first, are the properties to follow from
/// `term`, and become those to follow from the result.
const Term* Binder::origin_of(const Term& term, std::vector<const json::PropertyName*>& names) const {
    using enum syntax::SubqueryKind;
    if (term.kind == TermKind::Member || term.kind == TermKind::Path) {
        for (auto name = term.names.rbegin(); name != term.names.rend(); ++name) names.push_back(&*name);
        return term.kind == TermKind::Member ? &term.operand(0) : nullptr;
    }
    if (term.kind == TermKind::Variable && origins_.contains(term.index)) return origins_.at(term.index).get();
    if (term.kind == TermKind::Subquery && (term.subquery == Scalar || term.subquery == First || term.subquery == Last))
        return term.block->projection.get();
    if (term.kind != TermKind::Object || names.empty()) return nullptr;
    const auto member = std::ranges::find(term.names, *names.back());
    if (member == term.names.end()) return nullptr;
    names.pop_back();
    return &term.operand(static_cast<std::size_t>(member - term.names.begin()));
}

/// The place in the item that `term` reads, as a policy would name it.
std::optional<indexing::ColumnPath> Binder::path_of(const Term& term) const {
    std::vector<const json::PropertyName*> names;
    const Term* start = &term;
    while (const Term* origin = origin_of(*start, names)) start = origin;

    std::optional<indexing::ColumnPath> path;
    if (start->kind == TermKind::Item || start->kind == TermKind::Path) {
        path.emplace();
    } else if (start->kind == TermKind::Variable && element_paths_.contains(start->index)) {
        path = element_paths_.at(start->index);
    } else if (means(*start, functions::Meaning::Subscript) && start->operand(1).kind == TermKind::Constant) {
        path = path_of(start->operand(0));
        if (path) path = path->elements();
    }
    for (; path && !names.empty() && !indexing::is_past_every_item(*path); names.pop_back())
        path = path->member(names.back()->text);
    return path && !indexing::is_past_every_item(*path) ? path : std::nullopt;
}

}  // namespace orrery::planner
