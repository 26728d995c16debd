#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <boost/container/flat_set.hpp>

#include "orrery/explain.h"
#include "planner/logical/term.h"

namespace orrery::planner {

struct SortKey {
    TermPtr term;
    bool descending = false;
};

/// An ORDER BY RANK in which a row's score depends on the other rows.
struct Ranking {
    struct Scorer {
        TermPtr subject;       ///< The text for FullTextScore; otherwise a number, where larger is better.
        TermPtr search_terms;  ///< An invariant array for FullTextScore; otherwise null.
    };
    std::vector<Scorer> scorers;  ///< Two or more are fused by RRF.
    TermPtr weights;              ///< An invariant array, or null.
};

/// An invariant that the service refuses unless its value is of the right kind.
struct Requirement {
    enum class Kind : std::uint8_t { Top, Offset, Limit, VectorOptions, RankWeights };
    Kind kind;
    TermPtr term;
    SourceSpan span;
};

/// A name in the query, and where it first appears.
struct Mention {
    std::string name;
    SourceSpan span;
};

/// Something that runs here but that the service may refuse.
struct Caution {
    std::string_view rule;
    std::string message;
    SourceSpan span;
};

inline constexpr std::string_view composed_aggregate_rule = "composed-aggregate";

/// A value that an item must have, as when a request carries a partition key beside its query.
struct Confinement {
    std::vector<json::PropertyName> path;
    Json value;  ///< May be undefined.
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
    /// Each is invariant, or null. TOP applies to what OFFSET LIMIT leaves.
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
    std::vector<Confinement> confinements;
    /// The numbers of the parameters that may name a property, as in `c[@name]`.
    boost::container::flat_set<std::size_t> naming_parameters;
    bool reads_whole_items = false;  ///< Otherwise it reads only `paths`.

    std::shared_ptr<const PhysicalPlan> physical;
    /// What `specialize` has made of this plan. It is null in those plans themselves.
    std::shared_ptr<PlanVariants> variants;

    /// The block that reads the container; null if none does.
    const Block* item_block() const {
        const Block* block = &root;
        while (block->inner) block = block->inner.get();
        return block->input == Block::Input::Items ? block : nullptr;
    }
};

}  // namespace orrery::planner
