#pragma once

#include <chrono>
#include <exception>
#include <optional>

#include "core/support/process.h"
#include "engine/internal.h"
#include "engine/sql.h"
#include "executor/query_cursor.h"

namespace orrery {

/// One run of a query, whatever it reads. The constructor of a subclass calls `bind` and then `read`, and its
/// destructor calls `finish`.
class Rows::Source {
public:
    virtual ~Source() = default;

    const Json* next();
    /// What `next` returned last.
    const Json& last_row() const { return row_; }
    /// With `repeats_last_row`, the token resumes at that row and not after it.
    std::string continuation(bool repeats_last_row);
    QueryStatistics statistics() const;
    virtual Explanation explain() const = 0;

    const support::HomeProcess home;

protected:
    explicit Source(const QueryOptions& options) : interrupts_(options) {}

    /// What a query gets from wherever it runs.
    struct Host {
        json::Value definition{};  ///< The container's, if there is one.
        engine::FunctionFinder find_function{};
        Clock clock;
        bool allows_threads = true;
    };
    executor::Execution& bind(const Query& query, const Parameters& parameters, const QueryOptions& options, Host host);
    /// `items` must last until `finish`.
    void read(executor::ItemScanner& items, executor::Paging paging);
    /// Ends the run, unless it has ended.
    void finish();

    /// Is called once, when the run has ended.
    virtual void release() {}
    /// Fills in the route, the partitions and the charge.
    virtual void complete(QueryStatistics& statistics) const = 0;

    const executor::Interrupts interrupts_;
    engine::PlanPtr plan_;
    std::optional<planner::Bindings> bindings_;
    std::optional<executor::Execution> execution_;
    std::optional<executor::QueryCursor> cursor_;
    std::uint64_t bytes_returned_ = 0;
    bool has_given_last_row_ = false;
    std::string token_for_the_rest_;  ///< Resumes at the items that this run does not read, if there are any.

private:
    Json row_;
    std::uint64_t rows_ = 0;
    std::optional<std::chrono::steady_clock::time_point> finished_;
    std::exception_ptr failure_;
};

}  // namespace orrery
