#include "engine/rows.h"

#include <algorithm>

#include "core/json/checks.h"
#include "engine/access.h"
#include "planner/planner.h"

namespace orrery {
namespace {

std::vector<UserFunction> find_functions(const planner::Plan& plan, const QueryOptions& options,
                                         const engine::FunctionFinder& find_elsewhere) {
    std::vector<UserFunction> functions;
    for (const auto& [name, span] : plan.user_functions) {
        const auto own = std::ranges::find(options.functions, name, &std::pair<std::string, UserFunction>::first);
        functions.push_back(own != options.functions.end() ? own->second
                            : find_elsewhere               ? find_elsewhere(name)
                                                           : UserFunction());
        if (!functions.back())
            throw Error::in_query(plan.sql, span, "", fmt::format("there is no user-defined function '{}'", name));
    }
    return functions;
}

void add_statistics(PlanNode& node, const std::vector<OperatorStatistics>& operators) {
    if (node.number && *node.number < operators.size()) node.statistics = operators[*node.number];
    for (PlanNode& input : node.inputs) add_statistics(input, operators);
}

}  // namespace

executor::Execution& Rows::Source::bind(const Query& query, const Parameters& parameters, const QueryOptions& options,
                                        Host host) {
    plan_ = planner::specialize(engine::Access::plan(query), host.definition, parameters);
    bindings_.emplace(*plan_, parameters, support::MemoryBudget(options.memory_budget, 1).without_spilling(),
                      [this] { interrupts_.check(); });
    bindings_->require_every_parameter();
    const auto started = host.clock();
    return execution_.emplace(*bindings_, find_functions(*plan_, options, host.find_function),
                              functions::QueryClock{std::move(host.clock), started}, options, interrupts_,
                              !host.allows_threads);
}

void Rows::Source::read(executor::ItemScanner& items, executor::Paging paging) {
    cursor_.emplace(*execution_, items, std::move(paging));
}

const Json* Rows::Source::next() {
    home.require();
    if (failure_) std::rethrow_exception(failure_);
    try {
        const json::Value row = cursor_->next();
        if (!row.is_defined()) {
            has_given_last_row_ = true;
            finish();
            return nullptr;
        }
        std::string& encoded = json::Encoding::of(row_);
        encoded.clear();
        json::encode(row, encoded);
        bytes_returned_ += encoded.size();
        ++rows_;
        return &row_;
    } catch (...) {
        failure_ = std::current_exception();
        finish();
        throw;
    }
}

std::string Rows::Source::continuation(bool repeats_last_row) {
    // Only an attempt to read on shows whether another page follows.
    if (failure_ || (!repeats_last_row && cursor_->has_given_its_last_row())) next();
    std::string token = cursor_->continuation(repeats_last_row);
    return token.empty() ? token_for_the_rest_ : token;
}

QueryStatistics Rows::Source::statistics() const {
    const executor::ScanCounters& counters = execution_->counters;
    QueryStatistics statistics{.items_read = counters.items_read,
                               .items_fetched = counters.items_fetched,
                               .tiles_read = counters.tiles_read,
                               .tiles_skipped = counters.tiles_skipped,
                               .rows = rows_,
                               .elapsed = finished_.value_or(std::chrono::steady_clock::now()) - interrupts_.started};
    for (const executor::OperatorCounters& op : execution_->profile)
        statistics.operators.push_back({op.rows, std::chrono::nanoseconds(op.nanoseconds)});
    complete(statistics);
    return statistics;
}

void Rows::Source::finish() {
    if (finished_) return;
    cursor_->close();
    finished_ = std::chrono::steady_clock::now();
    release();
}

Rows::Rows(std::unique_ptr<Source> source) : source_(std::move(source)) {}
Rows::Rows(Rows&&) noexcept = default;

Rows& Rows::operator=(Rows&& other) noexcept {
    Rows replaced(std::move(other));
    source_.swap(replaced.source_);
    has_unread_row_ = replaced.has_unread_row_;
    return *this;
}

Rows::~Rows() {
    // A forked child has neither the query's threads nor its snapshot, so it must not end them.
    if (source_ && !source_->home.is_this_one()) std::ignore = source_.release();
}

Rows::Source& Rows::source() const {
    if (!source_) refuse("these rows have been moved elsewhere");
    return *source_;
}

const Json* Rows::next() {
    return std::exchange(has_unread_row_, false) ? &source().last_row() : source().next();
}

const Json* Rows::peek() {
    const Json* row = next();
    has_unread_row_ = row != nullptr;
    return row;
}

std::vector<Json> Rows::to_vector() {
    std::vector<Json> rows;
    while (const Json* row = next()) rows.push_back(*row);
    return rows;
}

std::string Rows::continuation() const {
    return source().continuation(has_unread_row_);
}

QueryStatistics Rows::statistics() const {
    return source().statistics();
}

Explanation Rows::explain() const {
    Explanation explanation = source().explain();
    add_statistics(explanation.plan, statistics().operators);
    return explanation;
}

}  // namespace orrery
