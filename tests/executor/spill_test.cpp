// What does not fit the memory budget goes to disk, and changes no row.

#include <cmath>
#include <csignal>
#include <cstdlib>

#include <sys/resource.h>

#include "executor/fixture.h"
#include "support/temporary_folder.h"

namespace orrery::testing {
namespace {

constexpr const char* queries_that_hold_rows[] = {
    "SELECT c.id, c.n FROM c ORDER BY c.k DESC, c.id",
    "SELECT VALUE c.id FROM c ORDER BY c.id OFFSET 15000 LIMIT 3000",
    "SELECT c.id, SUM(c.n / 7) AS total, MAX(c.id) AS most, MAKELIST(c.k) AS list FROM c GROUP BY c.id",
    "SELECT c.n % 3000 AS rest, AVG(c.n / 7) AS mean, MAKESET(c.k) AS keys FROM c GROUP BY c.n % 3000",
    "SELECT DISTINCT VALUE [c.n % 9000] FROM c",
    "SELECT DISTINCT VALUE c.n % 9000 FROM c ORDER BY c.id DESC",
    "SELECT VALUE COUNT(1) FROM (SELECT DISTINCT VALUE c.id FROM c) d",
};

/// Points TMPDIR at a folder of its own, and may limit the size of the files that the process writes.
class SpillFolder {
public:
    explicit SpillFolder(rlim_t room = RLIM_INFINITY) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
        if (const char* before = std::getenv("TMPDIR")) before_ = before;
        setenv("TMPDIR", folder_.path().c_str(), 1);
        getrlimit(RLIMIT_FSIZE, &limit_);
        const rlimit lower{std::min(room, limit_.rlim_cur), limit_.rlim_max};
        setrlimit(RLIMIT_FSIZE, &lower);
    }
    ~SpillFolder() {
        setrlimit(RLIMIT_FSIZE, &limit_);
        before_ ? setenv("TMPDIR", before_->c_str(), 1) : unsetenv("TMPDIR");
        std::signal(SIGXFSZ, handler_);
    }

    /// Counts the files that are named there, and those that the process holds open without a name.
    std::size_t file_count() const {
        std::size_t count = std::filesystem::is_empty(folder_.path()) ? 0 : 1;
        for (const auto& open : std::filesystem::directory_iterator("/proc/self/fd")) {
            std::error_code gone;
            count += std::filesystem::read_symlink(open, gone).string().starts_with(folder_.path().string()) ? 1 : 0;
        }
        return count;
    }

private:
    TemporaryFolder folder_;
    std::optional<std::string> before_;
    rlimit limit_{};
    void (*handler_)(int);
};

const Container& many_items() {
    static const Container container = container_of(Account::in_memory(), counted_items(20'000));
    return container;
}

TEST_CASE("a sort, a grouping or a DISTINCT past the budget gives the same rows") {
    for (const char* sql : queries_that_hold_rows) {
        INFO(sql);
        const std::string expected = rows_of(many_items().query(sql, {}, {.threads = 1})).text();
        CHECK((rows_of(many_items().query(sql)).text() == expected));
        CHECK((rows_of(many_items().query(sql, {}, {.memory_budget = 100'000})).text() == expected));
        CHECK((rows_of_pages(many_items(), sql, {}, {.page_size = 2000, .memory_budget = 100'000}).text() == expected));
    }
}

TEST_CASE("a full disk while spilling gives a clear error, and leaves no file") {
    const Container& container = many_items();
    for (const char* sql : queries_that_hold_rows) {
        std::size_t files_left = 0;
        const Error error = [&] {
            const SpillFolder folder(20'000);
            Error failure = error_of([&] { container.query(sql, {}, {.memory_budget = 100'000}).to_vector(); });
            files_left = folder.file_count();
            return failure;
        }();
        INFO(sql);
        CHECK(error.status() == Status::InsufficientStorage);
        CHECK(mentions(error, "temporary file"));
        CHECK(files_left == 0);
    }
}

TEST_CASE("pages that fit in memory are served though the disk has no room for the rest") {
    const Container& container = many_items();
    std::vector<Json> rows;
    {
        const SpillFolder folder(20'000);
        QueryOptions options{.page_size = 2, .memory_budget = 100'000};
        for (int number = 0; number < 3; ++number) {
            Rows page = container.query("SELECT VALUE c.n FROM c ORDER BY c.n", {}, options);
            for (const Json& row : page) rows.push_back(row);
            options.continuation = page.continuation();
        }
    }
    CHECK(Json::array(rows) == Json::parse("[0, 1, 2, 3, 4, 5]"));
}

TEST_CASE("a spill file goes when its rows have been read") {
    const Container& container = many_items();
    const SpillFolder folder;
    Rows rows = container.query(queries_that_hold_rows[0], {}, {.memory_budget = 100'000});
    REQUIRE(rows.next() != nullptr);
    CHECK(folder.file_count() == 1);
    rows.to_vector();
    CHECK(folder.file_count() == 0);
}

TEST_CASE("large values are computed for a few rows at a time") {
    const Json lengths = rows_of(many_items().query(
        "SELECT VALUE SUM(LENGTH(REPLACE(REPLICATE(c.id, 1000), '1', 'abcdefghij'))) FROM c WHERE c.n < 10000", {},
        {.memory_budget = 1000}));
    // The ids have 38,890 digits, of which 4,000 are ones.
    CHECK(lengths == Json::array({(38'890 + 9 * 4'000) * 1000}));
}

TEST_CASE("values too large to merge all at once are merged in rounds") {
    std::string items;
    for (int n = 0; n < 60; ++n)
        items += fmt::format(R"({{"id": "{}", "s": "{}{:02}"}})", n, std::string(900'000, 'x'), n * 7 % 30);
    std::vector<Json> expected;
    for (int n = 0; n < 30; ++n) expected.emplace_back(fmt::format("{:02}", n));
    CHECK(rows_of(container_of(Account::in_memory(), items)
                      .query("SELECT VALUE RIGHT(s, 2) FROM (SELECT DISTINCT VALUE c.s FROM c) s", {},
                             {.memory_budget = 1000})) == Json::array(expected));
}

TEST_CASE("a sum is exact, whatever the threads and the order of its terms") {
    std::string items;
    for (int n = 0; n < 12'000; ++n) {
        const double term = std::ldexp(1.1, n / 2 % 600 * 3 - 900) * (n % 2 == 0 ? 1 : -1);
        items += fmt::format(R"({{"id": "{}", "k": {}, "x": {}}})", n, n / 2 % 2, term);
    }
    items += R"({"id": "a", "k": 0, "x": 1e-300} {"id": "b", "k": 1, "x": 3e-300})";
    const Container container = container_of(Account::in_memory(), items);
    for (const QueryOptions& options : {QueryOptions{}, full_scan, QueryOptions{.memory_budget = 100}}) {
        CHECK(rows_of(container.query("SELECT VALUE SUM(c.x) FROM c", {}, options)) == Json::array({1e-300 + 3e-300}));
        CHECK(rows_of(container.query("SELECT VALUE SUM(c.x) FROM c GROUP BY c.k", {}, options)) ==
              Json::array({1e-300, 3e-300}));
    }
}

}  // namespace
}  // namespace orrery::testing
