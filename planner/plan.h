#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "planner/term.h"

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

    /// The block that reads the container; null if none does.
    const Block* item_block() const;
};

/// A value that an item must have, as when a request carries a partition key beside its query.
struct Confinement {
    std::vector<json::PropertyName> path;
    Json value;  ///< May be undefined.
};

/// Parses and checks `sql`. Throws Error{BadRequest} with the service's code for whatever it would refuse.
std::shared_ptr<const Plan> make_plan(std::string_view sql, const std::vector<Confinement>& confinements = {});

/// The plan to run on a container that has this definition, in the service's JSON. That is `plan` itself, unless the
/// query reads a computed property or an embedding of the container.
std::shared_ptr<const Plan> plan_for_container(std::shared_ptr<const Plan> plan, json::Value definition);

}  // namespace orrery::planner
