// The input is a query, and after a zero byte its parameters as a JSON object. It is explained and run, and routing,
// tiles, threads and spilling must not change its rows, which must be those of the scalar interpreter.

#include <cstring>
#include <filesystem>
#include <fstream>

#include "core/json/value.h"
#include "fuzz/messy_container.h"
#include "support/random_queries.h"
#include "support/reference.h"

namespace orrery::fuzz {
namespace {

struct Containers {
    Account account = [] {
        Account made = Account::in_memory({.clock = stopped_clock});
        made.register_function("f", [](const std::vector<Json>& arguments) { return Json::array(arguments); });
        return made;
    }();
    Container small = messy_container(account, {.id = "small", .partition_key = {"/a", "/b"}}, 16);
    Container tiled = messy_container(account, {.id = "tiled", .partition_key = {"/id"}}, many_items);
};

void compare_with_full_scan(const Container& container, const FeedRange& range, std::string_view sql,
                            const Parameters& parameters) {
    const auto rows_of = [&](bool takes_shortcuts) {
        const QueryOptions options{.range = range,
                                   .page_size = 200,
                                   .time_limit = std::chrono::milliseconds(500),
                                   .memory_budget = takes_shortcuts ? std::size_t{1000} : 4 << 20,
                                   .threads = takes_shortcuts ? 2U : 1U,
                                   .use_routing = takes_shortcuts,
                                   .use_index = takes_shortcuts};
        Json rows;
        attempt([&] { rows = Json::array(container.query(sql, parameters, options).to_vector()); });
        return rows;
    };
    const Json quick = rows_of(true);
    if (!quick.is_defined()) return;
    require(json::is_well_formed(json::Encoding::of(quick)), "rows are well formed");
    const Json plain = rows_of(false);
    // A query that calls RAND does not even agree with itself.
    if (plain.is_defined() && quick.text() != plain.text() && strcasestr(std::string(sql).c_str(), "RAND") == nullptr)
        require(false, "the rows " + quick.text() + " are those of a full scan, " + plain.text());
}

void compare_with_interpreter(const Container& container, std::string_view sql, const Parameters& parameters) {
    static const testing::ReferenceItems items = testing::ReferenceItems::of(container);
    Json rows;
    std::optional<Json> expected;
    attempt([&] {
        const QueryOptions options{.time_limit = std::chrono::milliseconds(100), .memory_budget = 4 << 20};
        rows = Json::array(container.query(sql, parameters, options).to_vector());
        expected = testing::Reference::rows(sql, parameters, items);
    });
    if (expected && rows != *expected)
        require(false, "the rows " + rows.text() + " are those of the interpreter, " + expected->text());
}

/// Adds the queries of a file of cases: see support/case_file.h and functions/cases.
void add_cases(const std::filesystem::path& path, std::vector<std::string>& queries) {
    constexpr std::size_t name_width = 7;
    std::ifstream file(path);
    bool is_in_query = false;
    for (std::string line; std::getline(file, line);) {
        is_in_query = line.starts_with("query  ") || (is_in_query && line.starts_with("|      "));
        if (is_in_query && line.starts_with('|')) {
            queries.back() += line.substr(name_width - 1);
        } else if (is_in_query) {
            queries.push_back(line.substr(name_width));
        } else if (const std::size_t arrow = line.find(" => "); arrow != std::string::npos) {
            queries.push_back("SELECT VALUE " + line.substr(0, arrow));
        }
    }
}

}  // namespace

void run(std::string_view input) {
    static const Containers containers;
    const std::string_view sql = take_part(input);
    Parameters parameters;
    attempt([&] {
        for (const auto& [name, value] : Json::parse(input).members()) parameters.push_back({name, value});
    });
    if (!attempt([&] { containers.small.explain(sql, parameters); })) return;
    compare_with_full_scan(containers.small, {}, sql, parameters);
    compare_with_interpreter(containers.small, sql, parameters);
    compare_with_full_scan(containers.tiled, some_keys, sql, parameters);
}

std::vector<std::string> seeds() {
    std::vector<std::string> queries = {"SELECT VALUE udf.f(c.a, 1) FROM c WHERE udf.f(c.n)[0] > 0"};
    for (const auto& entry : std::filesystem::recursive_directory_iterator(TESTS_FOLDER)) {
        if (entry.path().extension() == ".txt") add_cases(entry.path(), queries);
    }
    testing::Dice dice(1);
    testing::RandomQueries random(dice);
    for (int i = 0; i < 300; ++i) {
        const std::string sql = random.query();
        std::vector<std::pair<std::string, Json>> members;
        for (const auto& [name, value] : random.take_parameters()) members.emplace_back(name, value);
        queries.push_back(sql + '\0' + Json::object(members).text());
    }
    return queries;
}

}  // namespace orrery::fuzz
