// Calls whose result the planner cannot know: the host program's functions, the clock and RAND.

#include <atomic>
#include <stdexcept>

#include "executor/fixture.h"

namespace orrery::testing {
namespace {

using Arguments = std::vector<Json>;

TEST_CASE("a host function can be called in any clause") {
    Account account = Account::in_memory();
    account.register_function("half", [](const Arguments& arguments) { return arguments.at(0).as_integer() / 2; });
    const Container container = container_of(account, counted_items(6), {}, 3);
    const auto run = [&](const char* sql) { return rows_of(container.query(sql)).text(); };

    CHECK(run("SELECT VALUE udf.half(udf.half(9))") == "[2]");
    CHECK(run("SELECT VALUE c.n FROM c WHERE udf.half(c.n) = 1 ORDER BY c.n") == "[2,3]");
    CHECK(run("SELECT VALUE SUM(h) FROM c JOIN (SELECT VALUE udf.half(c.n)) h") == "[6]");
    CHECK(run("SELECT VALUE [udf.half(c.n), MAX(c.n)] FROM c WHERE c.n > 3 GROUP BY udf.half(c.n)") == "[[2,5]]");
}

TEST_CASE("a host function takes and gives any value, undefined too") {
    Account account = Account::in_memory();
    account.register_function("last", [](const Arguments& arguments) { return arguments.back(); });
    account.register_function("count", [](const Arguments& arguments) { return arguments.size(); });
    const Container container = container_of(account, counted_items(1));
    const char* sql =
        "SELECT udf.last([null, {a: 'é'}]) a, udf.last(c).n b, udf.last(1, c.none) c, "
        "udf.count() d, udf.count(undefined, c.none) e FROM c";
    CHECK(rows_of(container.query(sql)).text() == R"([{"a":[null,{"a":"é"}],"b":0,"d":0,"e":2}])");
}

TEST_CASE("a host function is looked up for each run, by its exact name") {
    Account account = Account::in_memory();
    const Container container = container_of(account, "");
    const PreparedQuery query = container.prepare("SELECT VALUE udf.rate()");
    const Error missing = error_of([&] { query.run(); });
    CHECK(missing.message() == "there is no user-defined function 'rate'");
    CHECK(missing.details().position.value().column == 18);

    for (const int rate : {1, 2}) {
        account.register_function("rate", [=](const Arguments&) { return rate; });
        CHECK(rows_of(query.run()) == Json::array({rate}));
    }
    CHECK(mentions(error_of([&] { container.query("SELECT VALUE udf.Rate() FROM c"); }), "'Rate'"));
    CHECK(mentions(error_of([&] { account.register_function("a-b", [](const Arguments&) { return 1; }); }), "'a-b'"));
    CHECK(mentions(error_of([&] { account.register_function("empty", {}); }), "is empty"));
}

TEST_CASE("what a host function throws fails the query, from any thread") {
    Account account = Account::in_memory();
    account.register_function("check", [](const Arguments& arguments) {
        if (arguments.at(0) == 777) throw std::runtime_error("out of stock");
        return true;
    });
    const Container container = container_of(account, counted_items(2000), {}, 8);
    const char* sql = GENERATE("SELECT * FROM c WHERE udf.check(c.n)", "SELECT VALUE COUNT(udf.check(c.n)) FROM c");
    const Error error = error_of([&] { container.query(sql).to_vector(); });
    CHECK(error.status() == Status::BadRequest);
    CHECK(error.message() == "udf.check failed: out of stock");
}

TEST_CASE("an alias stands for one call, however often it is used") {
    std::atomic<int> calls = 0;
    Account account = Account::in_memory();
    account.register_function("next", [&](const Arguments&) { return ++calls; });
    const Container container = container_of(account, counted_items(5));
    const char* sql = "SELECT VALUE SUM(t + t) FROM c JOIN (SELECT VALUE udf.next()) t WHERE t BETWEEN 1 AND 5";
    CHECK(rows_of(container.query(sql)) == Json::array({30}));
    CHECK(calls == 5);
}

TEST_CASE("neither the time nor a random number is kept in a plan") {
    std::atomic<std::int64_t> seconds = 0;
    const Clock clock = [&] { return std::chrono::system_clock::time_point(std::chrono::seconds(seconds)); };
    const Container container = container_of(Account::in_memory({.clock = clock}), counted_items(100));

    const char* times = "SELECT VALUE [GetCurrentTimestamp() + 1, GetCurrentTimestampStatic(), YEAR(AGO('ss', 10))]";
    seconds = 5;
    CHECK(rows_of(container.query(times)).text() == "[[5001,5000,1969]]");
    seconds = 20;
    CHECK(rows_of(container.query(times)).text() == "[[20001,20000,1970]]");

    CHECK(rows_of(container.query("SELECT VALUE RAND() + 1")) != rows_of(container.query("SELECT VALUE RAND() + 1")));
    CHECK(container.query("SELECT DISTINCT VALUE RAND() FROM c").to_vector().size() == 100);
}

}  // namespace
}  // namespace orrery::testing
