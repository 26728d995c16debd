#pragma once

// Turns a syntax tree into blocks and terms, refusing what the service refuses.
//
// An alias stands for a term. Where that term is cheap it is written out at each use, and a subquery in FROM or JOIN
// that neither groups nor removes duplicates is merged into the block around it. So whatever aliases and subqueries a
// property is reached through, later stages see a plain path from the item.

#include <unordered_map>

#include "core/indexing/search_indexes.h"
#include "orrery/explain.h"
#include "planner/logical/plan.h"

namespace orrery::planner {

class Binder {
public:
    /// `definition` is the container's, or undefined. Each of `names` is a parameter whose value is written into the
    /// plan. Both are borrowed.
    Binder(Plan& plan, json::Value definition, std::span<const Parameter> names = {})
        : plan_(plan), definition_(definition), names_(names) {}

    /// Fills the plan in from its `syntax`.
    void bind_query();

private:
    struct Alias {
        std::string name;
        TermPtr value;
    };

    /// What the expression being bound may refer to and contain.
    struct Scope {
        const Scope* outer = nullptr;
        std::vector<Alias> aliases{};
        Grouping* grouping = nullptr;  ///< Collects aggregates; null where there may be none.
        bool in_aggregate = false;
        bool in_group_key = false;
        Slot first_join_slot = 0;  ///< Lower slots come from FROM, or from the queries around.
    };

    // bind_block.cpp
    Block bind_rows(const syntax::Query& query, Scope& scope, bool may_read_container);
    void bind_output(const syntax::Query& query, Scope& scope, Block& block);
    Block bind_subquery(const syntax::Query& query, const Scope& outer, bool may_read_container,
                        bool negate_where = false);
    void count_join(SourceSpan span);
    void count_repetition(const Term& term, SourceSpan span);
    void bind_source(const syntax::Source& source, Scope& scope, Block& block, bool may_read_container);
    TermPtr bind_collection(const syntax::Expression& collection, Scope& scope, Block& block, bool may_read_container);
    TermPtr join_subquery(Block inner, Block& block, const syntax::Expression& source);
    TermPtr add_loop(Step::Kind kind, TermPtr term, Block& block);
    TermPtr bind_projection(const syntax::Query& query, Scope& scope);
    void caution_over_subquery(const syntax::Query& query, const Block& block);

    // bind_order.cpp
    void bind_limits(const syntax::Query& query, Scope& scope);
    void bind_order(const syntax::Query& query, Scope& scope);
    SortKey bind_sort_key(const syntax::SortKey& key, Scope& scope);
    void bind_ranking(const syntax::Query& query, Scope& scope);
    Ranking::Scorer bind_scorer(const syntax::Expression& expression, Scope& scope);

    // bind_expression.cpp
    TermPtr bind(const syntax::Expression& expression, Scope& scope);
    std::vector<TermPtr> bind_all(std::span<const syntax::ExpressionPtr> expressions, Scope& scope);
    TermPtr bind_node(const syntax::Literal& node, const syntax::Expression& source, Scope& scope);
    TermPtr bind_node(const syntax::Parameter& node, const syntax::Expression& source, Scope& scope);
    TermPtr bind_node(const syntax::Name& node, const syntax::Expression& source, Scope& scope);
    TermPtr bind_node(const syntax::Property& node, const syntax::Expression& source, Scope& scope);
    TermPtr bind_node(const syntax::Subscript& node, const syntax::Expression& source, Scope& scope);
    TermPtr bind_node(const syntax::Unary& node, const syntax::Expression& source, Scope& scope);
    TermPtr bind_node(const syntax::Binary& node, const syntax::Expression& source, Scope& scope);
    TermPtr bind_node(const syntax::Logical& node, const syntax::Expression& source, Scope& scope);
    TermPtr bind_node(const syntax::In& node, const syntax::Expression& source, Scope& scope);
    TermPtr bind_node(const syntax::Like& node, const syntax::Expression& source, Scope& scope);
    TermPtr bind_node(const syntax::Between& node, const syntax::Expression& source, Scope& scope);
    TermPtr bind_node(const syntax::Conditional& node, const syntax::Expression& source, Scope& scope);
    TermPtr bind_node(const syntax::Call& node, const syntax::Expression& source, Scope& scope);
    TermPtr bind_node(const syntax::ArrayLiteral& node, const syntax::Expression& source, Scope& scope);
    TermPtr bind_node(const syntax::ObjectLiteral& node, const syntax::Expression& source, Scope& scope);
    TermPtr bind_node(const syntax::Subquery& node, const syntax::Expression& source, Scope& scope);
    TermPtr bind_object(std::span<const syntax::ObjectLiteral::Member> members, const syntax::Expression* source,
                        Scope& scope);
    TermPtr bind_subscript(const TermPtr& container, const TermPtr& index, const syntax::Expression& source);
    TermPtr bind_aggregate(const functions::Function& function, const syntax::Expression& source, Scope& scope);
    const functions::Function& resolve(const syntax::Call& call, SourceSpan span) const;
    void caution_if_misescaped(SourceSpan token);
    void caution_if_negated(const syntax::Expression& subject, const syntax::Expression& test);

    // bind_policies.cpp
    const functions::Function& for_container(const functions::Function& function, std::span<const TermPtr> arguments,
                                             SourceSpan span);
    bool has_index(const functions::Function& function, std::span<const TermPtr> arguments);
    functions::Language language_of(const Term& text, SourceSpan span);
    std::optional<indexing::ColumnPath> path_of(const Term& term) const;
    const Term* origin_of(const Term& term, std::vector<const json::PropertyName*>& names) const;

    [[noreturn]] void refuse(SourceSpan span, std::string code, std::string message, std::string hint = {}) const;
    void caution(const Rule& rule, SourceSpan span, std::string message);

    Plan& plan_;
    json::Value definition_;
    std::span<const Parameter> names_;
    /// For each slot that loops over an array in the item, the path of the elements.
    std::unordered_map<Slot, indexing::ColumnPath> element_paths_;
    /// For each slot that holds a subquery's row, a group's key or the like, the term whose value that is.
    std::unordered_map<Slot, TermPtr> origins_;
    std::unordered_map<std::string, std::size_t> user_function_numbers_;
    /// Read from the definition when a query first searches.
    std::optional<std::vector<indexing::SearchIndex>> search_indexes_;
    std::size_t join_count_ = 0;  ///< In the whole query.
    std::size_t repeated_parts_ = 0;
};

}  // namespace orrery::planner
