// Runs the queries in cases/*.txt, whose format is that of support/case_file.h.
//
//     key, items   the partition key's paths (/id if not set) and the items, for all the cases below
//     define       more members for the container's definition, as one object, for all the cases below
//     params       the query's parameters, as one object
//     rows         the result, in any order
//     sorted       the result, in this order
//     fails        a part of the message that the query fails with

#include "executor/fixture.h"
#include "support/case_file.h"

namespace orrery::testing {
namespace {

Container container_for(const Case& test, const Account& account, std::size_t partitions) {
    ContainerProperties properties{.partition_key = test.partition_key()};
    if (test.has("define")) properties.definition = Json::parse(test["define"]);
    return container_of(account, test["items"], properties, partitions);
}

void check_case(const Case& test, const Container& container, const QueryOptions& options) {
    const auto run = [&] { return rows_of_pages(container, test["query"], test.parameters(), options); };
    if (test.has("fails")) {
        CHECK(mentions(error_of(run), test["fails"]));
    } else if (test.has("sorted")) {
        CHECK(run() == Json::parse(test["sorted"]));
    } else {
        const Json rows = run();
        const std::vector<Json> found = rows.elements();
        const std::vector<Json> expected = Json::parse(test["rows"]).elements();
        INFO("gave " << rows << "\nnot " << test["rows"]);
        CHECK(std::is_permutation(found.begin(), found.end(), expected.begin(), expected.end()));
    }
}

TEST_CASE("each query gives the rows written under it", "[cases]") {
    const CaseFormat format{.fields = {"params", "rows", "sorted", "fails"}, .settings = {"key", "define", "items"}};
    const std::pair<std::string, QueryOptions> ways[] = {
        {"whole", {}}, {"in pages of 2", {.page_size = 2}}, {"by a full scan", full_scan}};
    const std::size_t partitions = GENERATE(1, 7);
    ON_EVERY_BACKEND(store);
    const Account account(store);

    std::map<std::string, Container> containers;  // By what they were made from.
    for (const auto& file : std::filesystem::directory_iterator("cases")) {
        for (const Case& test : read_cases(file.path(), format)) {
            INFO(test << "\non " << partitions << " partitions");
            const std::string settings = test["key"] + test["define"] + test["items"];
            if (!containers.contains(settings)) containers.emplace(settings, container_for(test, account, partitions));
            for (const auto& [way, options] : ways) {
                INFO(way);
                check_case(test, containers.at(settings), options);
            }
        }
    }
}

}  // namespace
}  // namespace orrery::testing
