// Runs queries through the public API and times them, for the driver in this folder.
//
// Each line of standard input asks for one run: {"sql": TEXT, "pageSize": N, "seconds": LIMIT, "answer": FILE}. With a
// page size, every page is read. The rows go to the file if one is named. The reply is a line with {"seconds": TIME} or
// {"error": TEXT}.

#include <chrono>
#include <fstream>
#include <iostream>
#include <map>

#include "orrery/account.h"
#include "orrery/error.h"

namespace orrery::bench {
namespace {

using Stopwatch = std::chrono::steady_clock;

class Timer {
public:
    explicit Timer(Container container) : container_(std::move(container)) {}

    Json serve(const Json& request) try {
        const PreparedQuery& query = prepared(request["sql"].as_string());
        const std::chrono::seconds limit(request["seconds"].as_integer());
        QueryOptions options{.page_size = static_cast<std::size_t>(request["pageSize"].as_integer()),
                             .time_limit = limit};
        text_.clear();
        const auto start = Stopwatch::now();
        do {
            Rows rows = query.run({}, options);
            for (const Json& row : rows) text_.append(row.text()).push_back('\n');
            options.continuation = rows.continuation();
            if (Stopwatch::now() - start > limit) return Json::object({{"error", "the pages took too long"}});
        } while (!options.continuation.empty());
        const std::chrono::duration<double> time = Stopwatch::now() - start;

        if (request["answer"].is_defined()) std::ofstream(request["answer"].as_string()) << text_;
        return Json::object({{"seconds", time.count()}});
    } catch (const Error& error) {
        return Json::object({{"error", error.what()}});
    }

private:
    const PreparedQuery& prepared(const std::string& sql) {
        if (!queries_.contains(sql)) queries_.emplace(sql, container_.prepare(sql));
        return queries_.at(sql);
    }

    Container container_;
    std::map<std::string, PreparedQuery> queries_;
    std::string text_;
};

}  // namespace
}  // namespace orrery::bench

int main(int argc, char** argv) try {
    if (argc != 4) {
        std::cerr << "usage: orrery_query_timer ACCOUNT DATABASE CONTAINER\n";
        return 2;
    }
    orrery::bench::Timer timer(orrery::Account::open(argv[1]).database(argv[2]).container(argv[3]));
    for (std::string line; std::getline(std::cin, line);)
        std::cout << timer.serve(orrery::Json::parse(line)).text() << '\n' << std::flush;
} catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
}
