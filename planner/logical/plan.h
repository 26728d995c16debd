#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <boost/container/flat_set.hpp>

#include "core/functions/search/language.h"
#include "core/indexing/column_path.h"
#include "orrery/explain.h"
#include "planner/logical/term.h"

namespace orrery::planner {

struct SortKey {
    TermPtr term;
    bool descending = false;
    /// The path whose index the service would sort by, if there is one. A computed property goes by its name.
    std::optional<indexing::ColumnPath> path{};
};

/// An ORDER BY RANK in which a row's score depends on the other rows.
struct Ranking {
    struct Scorer {
        TermPtr subject;       ///< The text for FullTextScore; otherwise a number, where larger is better.
        TermPtr search_terms;  ///< An invariant array for FullTextScore; otherwise null.
        functions::Language language{};
        bool has_index = false;  ///< Whether the text has a full-text index.
    };
    std::vector<Scorer> scorers;  ///< Two or more are fused by RRF.
    TermPtr weights;              ///< An invariant array, or null.
};

/// An invariant that the service refuses unless its value is of the right kind.
struct Requirement {
    enum class Kind : std::uint8_t { Top, Offset, Limit, VectorOptions, RankWeights, SearchTerms };
    Kind kind;
    TermPtr term;
    SourceSpan span;
};

/// A name in the query, and where it first appears.
struct Mention {
    std::string name;
    SourceSpan span;
};

/// A kind of warning.
struct Rule {
    /// Whether the service is known to refuse such a query, so that Orrery's server does too.
    enum class Refusal : std::uint8_t { Unknown, Always, AcrossPartitions };

    std::string_view name;
    Refusal refusal = Refusal::Unknown;
    std::string_view code{};        ///< The service's code for its refusal.
    bool needs_partitions = false;  ///< It does not apply to a query that reads one logical partition.
};

namespace rules {
using enum Rule::Refusal;
inline constexpr Rule composed_aggregate{"composed-aggregate", AcrossPartitions, "", true};
inline constexpr Rule composite_index{"composite-index", Always};
inline constexpr Rule computed_index{"computed-index", Always, "SC2990"};
inline constexpr Rule join_quota{"join-quota", Always, "SC3002"};
inline constexpr Rule sorted_groups{"order-by-group", Unknown, "", true};
inline constexpr Rule unindexed_sort{"unindexed-sort", Always};
}  // namespace rules

/// Something that runs here, but that the service may refuse or that is unlikely to do what was meant.
struct Caution {
    Rule rule;
    std::string message;
    SourceSpan span;
};

/// An invariant argument that may spring a function's trap, once its value is known.
struct Hazard {
    const functions::Trap* trap;
    TermPtr argument;
    SourceSpan span;
};

struct PhysicalPlan;
class PlanVariants;

/// A checked query, ready to run with any parameters. Immutable.
struct Plan {
    std::string sql;
    syntax::QueryPtr syntax;

    Block root;
    std::vector<SortKey> order;  ///< Evaluated on the root's rows, before their projection.
    std::optional<Ranking> ranking;
    /// Each is invariant, or null. A query has TOP or the other two, but not all.
    TermPtr offset, limit, top;

    struct Invariant {
        TermPtr definition;
        bool is_searched = false;  ///< It is the list of an IN, so its elements are worth sorting.
    };
    std::vector<Invariant> invariants;
    std::vector<Requirement> requirements;
    std::vector<std::vector<json::PropertyName>> paths;
    std::vector<Mention> parameters;
    std::unordered_map<std::string, std::size_t> parameter_numbers;
    std::vector<Mention> user_functions;
    std::size_t slot_count = 0;
    std::vector<Caution> cautions;
    std::vector<Hazard> hazards;
    /// The numbers of the parameters that may name a property, as in `c[@name]`.
    boost::container::flat_set<std::size_t> naming_parameters;
    bool reads_whole_items = false;  ///< Otherwise it reads only `paths`.

    std::shared_ptr<const PhysicalPlan> physical;
    /// What `specialize` has made of this plan. It is null in those plans themselves.
    std::shared_ptr<PlanVariants> variants;

    bool has_caution(const Rule& rule) const {
        return std::ranges::any_of(cautions, [&](const Caution& caution) { return caution.rule.name == rule.name; });
    }

    /// Keeps the first caution under each rule.
    void add_caution(Caution caution) {
        if (!has_caution(caution.rule)) cautions.push_back(std::move(caution));
    }

    /// The block that reads the container; null if none does.
    const Block* item_block() const {
        const Block* block = &root;
        while (block->inner) block = block->inner.get();
        return block->input == Block::Input::Items ? block : nullptr;
    }
};

}  // namespace orrery::planner
