#include "planner/binder/definition.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "core/functions/search/vector.h"
#include "core/functions/spatial/spatial.h"
#include "core/json/checks.h"
#include "core/partition/key_definition.h"
#include "parser/parser.h"
#include "parser/words.h"
#include "planner/binder/binder.h"
#include "planner/rewrite/simplify.h"

namespace orrery::planner {
namespace {

using json::Value;
using PropertyPath = std::vector<json::PropertyName>;

/// The query of the computed property that `path` starts at, if there is one.
Value computing_query(const PropertyPath& path, Value definition) {
    for (const Value property : definition.member("computedProperties").elements()) {
        const Value name = property.member("name");
        if (name.is_string() && name.as_string() == path.front().text) return property.member("query");
    }
    return {};
}

/// The distance function of each path that has an embedding.
class Embeddings {
public:
    explicit Embeddings(Value definition) {
        for (const Value embedding : definition.member("vectorEmbeddingPolicy").member("vectorEmbeddings").elements()) {
            const Value text = embedding.member("path");
            if (text.is_string())
                distances_.emplace(partition::KeyPath::parse(text.as_string()).names,
                                   embedding.member("distanceFunction"));
        }
    }

    Value distance_function(const PropertyPath& path) const {
        const auto found = distances_.find(path);
        return found != distances_.end() ? found->second : Value();
    }

private:
    struct ByNames {
        bool operator()(const PropertyPath& left, const PropertyPath& right) const {
            return std::ranges::lexicographical_compare(left, right, {}, &json::PropertyName::text,
                                                        &json::PropertyName::text);
        }
    };
    std::map<PropertyPath, Value, ByNames> distances_;
};

/// A copy of `term` whose messages all point at `source`.
TermPtr as_written_at(const syntax::Expression* source, Term term) {
    term.source = source;
    for (TermPtr& operand : term.operands) operand = as_written_at(source, *operand);
    return make_term(std::move(term));
}

/// The cautions of a plan without parameters, with one for each trap that it springs.
std::vector<Caution> cautions_of(const Plan& plan) {
    std::vector<Caution> cautions = plan.cautions;
    for (const auto& [trap, argument, span] : plan.hazards) {
        if (argument->kind == TermKind::Constant && trap->is_sprung_by(json::view(argument->constant)))
            cautions.push_back({{trap->rule}, std::string(trap->message), span});
    }
    return cautions;
}

Plan bind_computing_query(std::string_view sql, Value definition) {
    Plan plan{.sql = std::string(sql), .syntax = parser::parse(sql)};
    Binder(plan, definition).bind_query();
    const syntax::Query& query = *plan.syntax;
    const Term& value = *plan.root.projection;
    const bool has_other_clauses = query.select.distinct || plan.top || query.order_by || plan.offset ||
                                   plan.root.grouping || !plan.root.steps.empty();
    if (query.select.kind != syntax::SelectKind::Value || plan.root.input != Block::Input::Items || has_other_clauses ||
        value.is_volatile || value.has_subquery || !plan.parameters.empty()) {
        throw Error(Status::BadRequest, "it must be SELECT VALUE ... FROM c, and depend on nothing but the item");
    }
    return plan;
}

Error as_fault_of_property(std::string_view name, const Error& error) {
    return {Status::BadRequest,
            fmt::format("the query of the computed property '{}' is not valid: {}", name, error.message()),
            {.code = error.details().code, .hint = error.details().hint}};
}

/// `path` starts at the property, and is a term of `user`, which gets the property's cautions there.
TermPtr bind_computed_property(std::string_view sql, Value definition, const Term& path, Plan& user) {
    const Plan plan = bind_computing_query(sql, definition);
    for (const Caution& caution : cautions_of(plan)) {
        user.add_caution({caution.rule,
                          fmt::format("in the computed property '{}': {}", path.names.front().text, caution.message),
                          path.source != nullptr ? path.source->span : user.syntax->span});
    }
    return as_written_at(path.source, *plan.root.projection);
}

/// No wildcard of an indexing policy covers a computed property.
void add_caution_for_computed_sort(Plan& plan, Value definition) {
    if (plan.order.size() != 1 || plan.order.front().term->kind != TermKind::Path) return;
    const PropertyPath& path = plan.order.front().term->names;
    if (!computing_query(path, definition).is_string()) return;
    const std::string own = indexing::ColumnPath().member(path.front().text).text();
    for (const Value entry : definition.member("indexingPolicy").member("includedPaths").elements()) {
        const std::string_view included = entry.member("path").as_string();
        if (indexing::ColumnPath::parse(included.substr(0, included.find('/', 1))).text() == own) return;
    }
    plan.add_caution({{"computed-sort", Rule::Refusal::Always},
                      fmt::format("the service sorts by a computed property only if it is indexed by name: list /{}/? "
                                  "under includedPaths",
                                  path.front().text),
                      plan.syntax->order_by->span});
}

class DefinitionRewriter {
public:
    DefinitionRewriter(Plan& plan, Value definition) : plan_(plan), definition_(definition), embeddings_(definition) {}

    TermPtr operator()(const TermPtr& term) {
        if (term->kind == TermKind::Path) return expand_computed_property(*term);
        return means(*term, functions::Meaning::Distance) ? apply_embedding(*term) : nullptr;
    }

private:
    TermPtr expand_computed_property(const Term& path);
    TermPtr apply_embedding(Term call);

    Plan& plan_;
    Value definition_;
    Embeddings embeddings_;
    std::size_t expanded_bytes_ = 0;
};

TermPtr DefinitionRewriter::expand_computed_property(const Term& path) {
    const Value query = computing_query(path.names, definition_);
    if (!query.is_string()) return nullptr;
    expanded_bytes_ += query.as_string().size();
    if (expanded_bytes_ > syntax::max_text_bytes) {
        throw Error(Status::BadRequest,
                    fmt::format("written out at each use, the query's computed properties have more than {} KB",
                                syntax::max_text_bytes >> 10));
    }
    try {
        TermPtr value = bind_computed_property(query.as_string(), definition_, path, plan_);
        if (path.names.size() == 1) return value;
        return simplify({.kind = TermKind::Member,
                         .operands = {std::move(value)},
                         .names = {path.names.begin() + 1, path.names.end()},
                         .source = path.source});
    } catch (const Error& error) {
        throw as_fault_of_property(path.names.front().text, error);
    }
}

/// Makes the embedding's distance function the default of a call's options.
TermPtr DefinitionRewriter::apply_embedding(Term call) {
    Value distance;
    for (const TermPtr& vector : std::span(call.operands).first(2)) {
        if (vector->kind == TermKind::Path && !distance.is_defined())
            distance = embeddings_.distance_function(vector->names);
    }
    for (TermPtr& operand : call.operands) operand = rewrite(operand, std::ref(*this));
    if (distance.is_defined()) {
        if (call.operands.size() == 2) call.operands.push_back(make_constant(false));
        if (call.operands.size() == 3) call.operands.push_back(make_constant(Json::object({})));
        call.operands[3] = simplify({.kind = TermKind::Apply,
                                     .operands = {call.operands[3], make_constant(json::own(distance))},
                                     .function = &functions::with_default_distance});
    }
    return make_term(std::move(call));
}

}  // namespace

bool changes_meanings(Value definition) {
    static const json::PropertyName policies[] = {json::PropertyName("computedProperties"),
                                                  json::PropertyName("vectorEmbeddingPolicy"),
                                                  json::PropertyName("fullTextPolicy")};
    const auto is_given = [&](const json::PropertyName& policy) { return definition.member(policy).is_defined(); };
    return std::ranges::any_of(policies, is_given) || functions::is_planar(definition) ||
           definition.member("indexingPolicy").member("fullTextIndexes").size() > 0;
}

std::vector<Error> find_computed_property_faults(Value definition) {
    std::vector<Error> faults;
    for (const Value property : definition.member("computedProperties").elements()) {
        try {
            const Plan plan = bind_computing_query(property.member("query").as_string(), definition);
            visit(*plan.root.projection, [](const Term& term) {
                if (means(term, functions::Meaning::Spatial)) refuse("it cannot use {}", term.function->name);
            });
        } catch (const Error& error) {
            faults.push_back(as_fault_of_property(property.member("name").as_string(), error));
        }
    }
    return faults;
}

Rewriter definition_rewriter(Plan& plan, Value definition) {
    add_caution_for_computed_sort(plan, definition);
    return DefinitionRewriter(plan, definition);
}

}  // namespace orrery::planner
