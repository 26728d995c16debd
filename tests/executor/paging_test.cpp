// Continuation tokens. That pages join up for any query is a law in property_test.cpp.

#include <set>

#include "executor/fixture.h"

namespace orrery::testing {
namespace {

/// One for each way of resuming.
constexpr const char* queries[] = {
    "SELECT VALUE c.n FROM c",
    "SELECT VALUE [c.n, x] FROM c JOIN x IN (SELECT VALUE [1, 2, 3]) WHERE c.k IN (1, 2, 3)",
    "SELECT VALUE c.n FROM c OFFSET 15 LIMIT 60",
    "SELECT VALUE c.n FROM c ORDER BY c.k DESC",
    "SELECT DISTINCT VALUE c.n % 40 FROM c ORDER BY c.n",
    "SELECT DISTINCT VALUE c.n % 40 FROM c",
    "SELECT DISTINCT TOP 35 VALUE c.n % 40 FROM c",
    "SELECT VALUE [c.n % 40, COUNT(1)] FROM c GROUP BY c.n % 40",
};

/// Reads a query a page at a time, each from whichever handle it is given.
struct Pager {
    /// False after the last page.
    bool read_page(const Container& container) {
        Rows page = container.query(sql, {}, {.page_size = page_size, .continuation = token, .threads = 1});
        for (const Json& row : page) rows.push_back(row);
        token = page.continuation();
        items_read = page.statistics().items_read;
        return !token.empty();
    }

    std::string sql;
    std::size_t page_size = 7;
    std::string token{};
    std::vector<Json> rows{};
    std::uint64_t items_read = 0;  ///< For the last page.
};

TEST_CASE("a token holds all that is needed, so it works after the account has been closed") {
    const TemporaryFolder folder;
    const auto reopen = [&] { return Account::open(folder.path()).database("db0").container("items"); };
    container_of(Account::open(folder.path()), counted_items(100), {.partition_key = {"/k"}}, 3);
    for (const char* sql : queries) {
        INFO(sql);
        Pager pager{sql};
        for (bool has_more = true; has_more;) has_more = pager.read_page(reopen());
        CHECK(pager.rows.size() > 3 * pager.page_size);
        CHECK(Json::array(pager.rows) == rows_of(reopen().query(sql)));
    }
}

TEST_CASE("no row is lost or repeated when partitions split between pages") {
    ON_EVERY_BACKEND(store);
    for (const char* sql : queries) {
        INFO(sql);
        const Container container = container_of(Account(store), counted_items(100), {.partition_key = {"/k", "/id"}});
        const Json whole = rows_of(container.query(sql));
        Pager pager{sql};
        for (std::int64_t partitions = 2; pager.read_page(container); ++partitions)
            container.set_throughput({.request_units = partitions * 10'000});
        CHECK(container.partitions().size() > 3);
        CHECK(Json::array(pager.rows) == whole);
    }
}

TEST_CASE("an item that stays is returned once, whatever is written between pages") {
    const std::string order = GENERATE("", " ORDER BY c.k");
    const Container container = container_of(Account::in_memory(), counted_items(100));
    Pager pager{"SELECT VALUE c.id FROM c" + order};
    for (int page = 0; pager.read_page(container); ++page) {
        // The very item that the token points at.
        container.delete_item(pager.rows.back().as_string(), {pager.rows.back()});
        container.create_item(fmt::format(R"({{"id": "new{}", "k": {}}})", page, page % 10));
    }
    std::multiset<std::string> ids;
    for (const Json& id : pager.rows) ids.insert(id.as_string());
    for (int n = 0; n < 100; ++n) CHECK(ids.count(std::to_string(n)) == 1);
}

TEST_CASE("a token stays short, however long the keys are") {
    // With a long start, keys differ only in what a token leaves out.
    const std::string start = GENERATE(std::string(), std::string(2040, 's'), std::string(9000, 's'));
    std::string items;
    for (int n = 0; n < 60; ++n)
        items += fmt::format(R"({{"id": "{}", "s": "{}{}{}"}})", n, start, n % 25, std::string(n % 3 * 9000, 'e'));
    for (int n = 0; n < 20; ++n) items += fmt::format(R"({{"id": "tie {}", "s": "{}1 tie"}})", n, start);
    const Container container = container_of(Account::in_memory(), items, {}, 3);
    for (const char* sql :
         {"SELECT VALUE c.id FROM c ORDER BY c.s", "SELECT VALUE c.id FROM c ORDER BY c.s DESC",
          "SELECT DISTINCT VALUE c.s FROM c ORDER BY c.s", "SELECT VALUE MIN(c.id) FROM c GROUP BY c.s"}) {
        CAPTURE(sql, start.size());
        Pager pager{sql};
        while (pager.read_page(container)) REQUIRE(pager.token.size() < 4300);
        CHECK(Json::array(pager.rows) == rows_of(container.query(sql)));
    }

    Pager pager{"SELECT VALUE c.id FROM c ORDER BY c.s"};
    const std::vector<Json> whole = container.query(pager.sql).to_vector();
    for (std::size_t deleted = 0; pager.read_page(container);) {
        for (; deleted < pager.rows.size(); ++deleted)
            container.delete_item(pager.rows[deleted].as_string(), {pager.rows[deleted]});
    }
    CHECK(pager.rows == whole);
}

TEST_CASE("page 1,000 reads no more items than page 1") {
    const auto [sql, item_count, most_items] = GENERATE(table<std::string, int, std::uint64_t>({
        {"SELECT * FROM c", 3100, 5},  // The page, the item that it resumes from, and one to see that there is more.
        {"SELECT VALUE x FROM c JOIN x IN (SELECT VALUE [1, 2])", 1600, 5},
        {"SELECT VALUE x FROM c JOIN x IN (SELECT VALUE [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]) ORDER BY c.k", 310, 310},
    }));
    INFO(sql);
    const Container container = container_of(Account::in_memory(), counted_items(item_count), {}, 4);
    Pager pager{.sql = sql, .page_size = 3};
    for (int page = 1; page <= 1000; ++page) {
        REQUIRE(pager.read_page(container));
        REQUIRE(pager.items_read <= most_items);
    }
}

TEST_CASE("the last page has no token, even if it is full") {
    const Container container = container_of(Account::in_memory(), counted_items(14));
    Pager pager{GENERATE("SELECT * FROM c", "SELECT * FROM c ORDER BY c.n", "SELECT c.n FROM c GROUP BY c.n")};
    CHECK(pager.read_page(container));
    CHECK_FALSE(pager.read_page(container));
    CHECK(pager.rows.size() == 14);
}

TEST_CASE("a page ends once it holds 4 MB") {
    const Container container = container_of(Account::in_memory(), counted_items(10));
    const Parameters parameters = {{"@text", std::string(1 << 20, 'x')}};
    Rows page = container.query("SELECT VALUE @text FROM c", parameters, {.page_size = 100});
    CHECK(page.to_vector().size() == 4);
    CHECK_FALSE(page.continuation().empty());
    CHECK(rows_of_pages(container, "SELECT VALUE @text FROM c", parameters, {.page_size = 100}).elements().size() ==
          10);
}

TEST_CASE("a token is refused unless it is whole, and from the same query, parameters and container") {
    const Account account = Account::in_memory();
    const Container container = container_of(account, counted_items(10));
    const std::string sql = "SELECT * FROM c WHERE c.n > @n";
    const Parameters parameters = {{"@n", 1}};
    Rows first = container.query(sql, parameters, {.page_size = 2});
    REQUIRE(first.to_vector().size() == 2);
    const std::string token = first.continuation();
    const QueryOptions resume{.continuation = token};
    REQUIRE(container.query(sql, parameters, resume).to_vector().size() == 6);

    const auto is_damaged = [&](const std::string& text) {
        const Error error = error_of([&] { container.query(sql, parameters, {.continuation = text}); });
        return error.status() == Status::BadRequest && mentions(error, "the continuation token is damaged");
    };
    for (std::size_t at = 0; at < token.size(); ++at) {
        CHECK(is_damaged(std::string(token).replace(at, 1, token[at] == '0' ? "1" : "0")));
        if (at > 0) CHECK(is_damaged(token.substr(0, at)));
    }
    CHECK(is_damaged(token + "00"));
    CHECK(is_damaged(R"({"token": "+RID:~abc", "range": {"min": "", "max": "FF"}})"));

    const Container twin = container_of(account, counted_items(10));
    CHECK(mentions(error_of([&] { container.query(sql + " ORDER BY c.n", parameters, resume); }), "another query"));
    CHECK(mentions(error_of([&] { container.query(sql, {{"@n", 2}}, resume); }), "other parameters"));
    CHECK(mentions(error_of([&] { twin.query(sql, parameters, resume); }), "another container"));
}

}  // namespace
}  // namespace orrery::testing
