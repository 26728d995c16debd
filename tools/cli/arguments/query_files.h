#pragma once

// The files of queries that lint, advise and bench read.

#include <iterator>
#include <vector>

#include "tools/advisor/workload/workload.h"
#include "tools/cli/arguments/command.h"
#include "tools/cli/arguments/input.h"

namespace orrery::cli {

inline constexpr Option logged_container_option{"--logged-container", "NAME",
                                                "Of a log of several containers, read only this one's queries"};

/// The queries of all the files that `option` names.
inline std::vector<advisor::Query> read_queries(const Arguments& arguments, const Option& option) {
    std::vector<advisor::Query> queries;
    for (const std::string& path : arguments.all(option)) {
        InputFile file(path);
        auto read = advisor::read_workload(file.stream(), input_name(path), arguments.find(logged_container_option));
        queries.insert(queries.end(), std::make_move_iterator(read.begin()), std::make_move_iterator(read.end()));
    }
    return queries;
}

/// Like `read_queries`, but refuses files that hold no query at all, which would silently leave the work undone.
inline std::vector<advisor::Query> read_some_queries(const Arguments& arguments, const Option& option) {
    std::vector<advisor::Query> queries = read_queries(arguments, option);
    if (arguments.has(option) && queries.empty())
        throw Error(Status::BadRequest, input_name(arguments.get(option)) + " has no query");
    return queries;
}

}  // namespace orrery::cli
