#include "planner/plan.h"

#include <map>
#include <unordered_map>

#include "parser/parser.h"
#include "planner/binder/binder.h"
#include "planner/binder/definition.h"
#include "planner/bindings.h"
#include "planner/rewrite/simplify.h"

namespace orrery::planner {
namespace {

/// Readies terms for running: invariants move into a table that is filled once per run, and paths get numbers.
class Finisher {
public:
    explicit Finisher(Plan& plan) : plan_(plan) {}

    TermPtr operator()(const TermPtr& term) {
        if (term->kind == TermKind::Path) return number_path(*term);
        if (term->is_invariant()) return term->kind == TermKind::Constant ? term : hoist(term);
        if (term->kind != TermKind::In || !term->operand(1).is_invariant()) return nullptr;
        Term search = *term;
        search.operands = {rewrite(term->operands[0], std::ref(*this)), hoist(term->operands[1])};
        plan_.invariants[search.operand(1).index].is_searched = true;
        return make_term(std::move(search));
    }

private:
    TermPtr hoist(const TermPtr& term) {
        const auto [entry, is_new] = invariant_numbers_.try_emplace(term, plan_.invariants.size());
        if (is_new) plan_.invariants.push_back({term});
        return make_term({.kind = TermKind::Invariant, .index = entry->second, .source = term->source});
    }

    TermPtr number_path(Term path) {
        std::vector<std::string> names;
        for (const json::PropertyName& name : path.names) names.push_back(name.text);
        const auto [entry, is_new] = path_numbers_.try_emplace(std::move(names), plan_.paths.size());
        if (is_new) plan_.paths.push_back(path.names);
        path.index = entry->second;
        return make_term(std::move(path));
    }

    Plan& plan_;
    std::unordered_map<TermPtr, std::size_t> invariant_numbers_;
    std::map<std::vector<std::string>, std::size_t> path_numbers_;
};

/// DISTINCT that has to read everything anyway is a GROUP BY on the projection, which runs on every core.
void group_instead_of_distinct(Block& block, Plan& plan) {
    if (!block.distinct || block.grouping || block.input != Block::Input::Items) return;
    const Slot slot = plan.slot_count++;
    block.grouping = Grouping{.keys = {{block.projection, slot}}};
    block.projection = make_variable(slot, block.projection->source);
    block.distinct = false;
}

void rewrite(Plan& plan, const Rewriter& rewriter) {
    const auto rewrite_term = [&](TermPtr& term) { term = term ? rewrite(term, rewriter) : nullptr; };
    rewrite(plan.root, rewriter);
    for (SortKey& key : plan.order) rewrite_term(key.term);
    for (Requirement& requirement : plan.requirements) rewrite_term(requirement.term);
    for (TermPtr* count : {&plan.offset, &plan.limit, &plan.top}) rewrite_term(*count);
    if (!plan.ranking) return;
    rewrite_term(plan.ranking->weights);
    for (Ranking::Scorer& scorer : plan.ranking->scorers) {
        rewrite_term(scorer.subject);
        rewrite_term(scorer.search_terms);
    }
}

/// Adds a filter, without a source, to the block that reads the container.
void confine(Block& block, const Confinement& confinement) {
    if (block.inner) {
        Block inner = *block.inner;
        confine(inner, confinement);
        block.inner = std::make_shared<Block>(std::move(inner));
    }
    if (block.input != Block::Input::Items) return;
    TermPtr subject = make_term({.kind = TermKind::Path, .names = confinement.path});
    if (!confinement.value.is_defined())
        subject = make_term(
            {.kind = TermKind::Apply, .operands = {subject}, .function = functions::find_function("IS_DEFINED")});
    const TermPtr value = make_constant(confinement.value.is_defined() ? confinement.value : Json(false));
    const TermPtr filter = make_term(
        {.kind = TermKind::Compare, .operands = {subject, value}, .comparison = functions::Comparison::Equal});
    block.steps.insert(block.steps.begin(), {Step::Kind::Filter, filter});
}

void finish(Plan& plan) {
    if (plan.order.empty() && !plan.ranking && !plan.limit && !plan.top) group_instead_of_distinct(plan.root, plan);
    if (plan.root.inner) {
        Block inner = *plan.root.inner;
        group_instead_of_distinct(inner, plan);
        plan.root.inner = std::make_shared<Block>(std::move(inner));
    }

    Finisher finisher(plan);
    rewrite(plan, std::ref(finisher));
}

std::shared_ptr<Plan> bind_text(std::string_view sql) {
    auto plan = std::make_shared<Plan>();
    plan->syntax = parser::parse(sql);
    plan->sql = sql;
    Binder(*plan).bind_query();
    return plan;
}

}  // namespace

const Block* Plan::item_block() const {
    const Block* block = &root;
    while (block->inner) block = block->inner.get();
    return block->input == Block::Input::Items ? block : nullptr;
}

std::shared_ptr<const Plan> make_plan(std::string_view sql, const std::vector<Confinement>& confinements) {
    const std::shared_ptr<Plan> plan = bind_text(sql);
    for (const Confinement& confinement : confinements) confine(plan->root, confinement);
    finish(*plan);
    // The others have to wait for their parameters.
    for (const Requirement& requirement : plan->requirements) {
        if (requirement.term->kind == TermKind::Constant)
            check_requirement(*plan, requirement, json::view(requirement.term->constant));
    }
    return plan;
}

std::shared_ptr<const Plan> plan_for_container(std::shared_ptr<const Plan> plan, json::Value definition) {
    if (!depends_on_definition(*plan, definition)) return plan;
    const std::shared_ptr<Plan> particular = bind_text(plan->sql);
    rewrite(*particular, definition_rewriter(definition));
    finish(*particular);
    return particular;
}

}  // namespace orrery::planner
