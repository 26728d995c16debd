// What search indexes spare a query, and how they follow the policy and survive damage.

#include <thread>

#include "store/search/corpus.h"

namespace orrery::testing {
namespace {

using namespace std::chrono_literals;

/// Item n has the word "w<n modulo 100>", and a vector of the right length.
std::string searchable_items(std::size_t count) {
    Dice dice(1);
    std::string lines;
    for (std::size_t n = 0; n < count; ++n) {
        std::vector<std::size_t> vector(dimensions);
        for (std::size_t& number : vector) number = dice.below(1000);
        lines += fmt::format(R"({{"id":"{0}","n":{0},"k":{1},"text":"red kites w{2} {3:x<{4}}","v":[{5}]}})"
                             "\n",
                             n, n % 10, n % 100, "", n % 3, fmt::join(vector, ","));
    }
    return lines;
}

ContainerProperties indexed(std::string_view extra = without_columns) {
    return {.partition_key = {"/k"}, .definition = search_definition("quantizedFlat", "cosine", extra)};
}

const std::string near = "[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]";
const std::string count_word = "SELECT VALUE COUNT(1) FROM c WHERE FullTextContains(c.text, 'kite w7')";
const std::string best_texts = "SELECT TOP 5 VALUE c.n FROM c ORDER BY RANK FullTextScore(c.text, 'w7', 'xx')";
const std::string nearest = "SELECT TOP 5 VALUE c.n FROM c ORDER BY VectorDistance(c.v, " + near + ")";

/// Also checks the rows against a full scan.
QueryStatistics checked_statistics(const Container& container, std::string_view sql,
                                   const Parameters& parameters = {}) {
    Rows rows = container.query(sql, parameters);
    CHECK(Json::array(rows.to_vector()) == rows_of(container.query(sql, parameters, full_scan)));
    return rows.statistics();
}

std::uint64_t items_fetched(const Container& container, std::string_view sql, const Parameters& parameters = {}) {
    return checked_statistics(container, sql, parameters).items_fetched;
}

TEST_CASE("a search reads its index in place of the texts and vectors") {
    const Container container = container_of(Account::in_memory(), searchable_items(10'000), indexed());
    CHECK(items_fetched(container, count_word) == 0);
    CHECK(items_fetched(container, "SELECT VALUE COUNT(1) FROM c WHERE NOT FullTextContainsAny(c.text, @a, 'w1')",
                        {{"@a", "w2"}}) == 0);
    CHECK(items_fetched(container, "SELECT VALUE SUM(_FullTextWordCount(c.text)) FROM c") == 0);
    CHECK(items_fetched(container, best_texts) == 0);
    CHECK(items_fetched(container, nearest) < 100);
    CHECK(items_fetched(container, "SELECT VALUE c.n FROM c WHERE VectorDistance(c.v, " + near + ") > 0.97") < 100);

    const std::string by_force = "SELECT TOP 5 VALUE c.n FROM c ORDER BY VectorDistance(c.v, " + near + ", @force)";
    CHECK(items_fetched(container, by_force, {{"@force", false}}) < 100);
    CHECK(items_fetched(container, by_force, {{"@force", true}}) == 10'000);
}

TEST_CASE("an index is reached through an array that the policy excludes") {
    std::string items;
    for (int n = 0; n < 1100; ++n)
        items += fmt::format(R"({{"id":"{0}","parts":[{{"text":"red"}},{{"text":"w{0}"}}]}})", n);
    const Container container = container_of(Account::in_memory(), items, indexed());
    CHECK(items_fetched(container, "SELECT VALUE c.id FROM c JOIN p IN c.parts WHERE FullTextContains(p.text, 'w7')") ==
          0);
}

TEST_CASE("a search under a key or a selective filter reads only there, and returns enough rows") {
    const Container container = container_of(Account::in_memory(), searchable_items(20'000), indexed());
    const std::string order = " ORDER BY VectorDistance(c.v, " + near + ")";
    const QueryStatistics of_tenant =
        checked_statistics(container, "SELECT TOP 9 VALUE c.n FROM c WHERE c.k = 3" + order);
    CHECK(of_tenant.tiles_read <= 2);
    CHECK(of_tenant.items_fetched < 100);
    CHECK(checked_statistics(container, "SELECT TOP 9 VALUE c.n FROM c WHERE c.n % 2000 = 1" + order).rows == 9);
}

TEST_CASE("vectors of very different lengths are pruned as well as others") {
    Dice dice(1);
    std::string items;
    for (int n = 0; n < 4000; ++n) {
        const std::size_t exponent = dice.below(8);
        std::vector<std::string> vector(dimensions);
        for (std::string& number : vector) number = fmt::format("{}e{}", dice.below(1000), exponent);
        items += fmt::format(R"({{"id":"{0}","n":{0},"k":0,"v":[{1}]}})", n, fmt::join(vector, ","));
    }
    CHECK(items_fetched(container_of(Account::in_memory(), items, indexed()), nearest) < 50);
}

TEST_CASE("an index leaves filters in their order, so that one may guard the next") {
    const Container container = container_of(Account::in_memory(), "", indexed());
    CHECK(container.explain("SELECT * FROM c WHERE STARTSWITH(c.id, '7') AND FullTextContains(c.text, @term)")
              .operators.at(1) == R"(Filter: STARTSWITH(c.id, "7"))");
}

TEST_CASE("only the texts that can reach the top are scored") {
    // With this key every tile has the word.
    ContainerProperties properties = indexed();
    properties.partition_key = {"/id"};
    const Container container = container_of(Account::in_memory(), searchable_items(20'000), properties);
    Rows rows = container.query("SELECT TOP 5 VALUE c.n FROM c ORDER BY RANK FullTextScore(c.text, 'w7')", {},
                                {.threads = 1, .profile = true});
    rows.to_vector();
    const Explanation explanation = rows.explain();
    const PlanNode* search = &explanation.plan;
    while (search->kind != PlanNode::Kind::TextSearch) search = &search->inputs.at(0);
    CHECK(search->statistics.value().rows < 200);
}

TEST_CASE("explain shows a search where an index is declared, and only there") {
    const Account account = Account::in_memory();
    const Container container = container_of(account, "", indexed());
    const auto second = [&](const std::string& sql) { return container.explain(sql).operators.at(1); };
    CHECK(second(count_word) == R"(Text search: FullTextContains(c.text, "kite w7"))");
    CHECK_THAT(second(best_texts), Catch::Matchers::StartsWith("Text search: best by FullTextScore(c.text"));
    CHECK_THAT(second(nearest), Catch::Matchers::StartsWith("Vector search: best by VectorDistance(c.v"));
    CHECK(second("SELECT * FROM c WHERE VectorDistance(c.v, [1]) > 0") ==
          "Vector search: VectorDistance(c.v, [1]) > 0");
    CHECK_THAT(second("SELECT * FROM c ORDER BY RANK RRF(FullTextScore(c.text, 'a'), VectorDistance(c.v, [1]))"),
               Catch::Matchers::StartsWith("Rank by the full-text index: RRF("));

    for (const char* sql :
         {"SELECT * FROM c WHERE FullTextContains(c.other, 'a')",
          "SELECT * FROM c WHERE FullTextContains(c.text, c.other)", "SELECT * FROM c WHERE FullTextContains(c.v, 'a')",
          "SELECT * FROM c WHERE FullTextContains(c.text, {'term': 'a', 'distance': 1})",
          "SELECT * FROM c WHERE VectorDistance(c.v, [1]) > c.n",
          "SELECT * FROM c ORDER BY VectorDistance(c.v, [1], true)",
          "SELECT * FROM c ORDER BY VectorDistance(c.v, c.w)"}) {
        CAPTURE(sql);
        CHECK_THAT(second(sql), !Catch::Matchers::Contains("search"));
    }
    CHECK_THAT(container_of(account, "").explain(count_word).operators.at(1), Catch::Matchers::StartsWith("Filter"));
}

TEST_CASE("a vector of the wrong length or type is stored, has no distance, and comes last") {
    const Container container = container_of(Account::in_memory(), searchable_items(1100), indexed());
    std::stringstream odd;
    for (int n = 0; n < 200; ++n) {
        const char* vectors[] = {"[1,2,3]", R"("abc")", R"([1,2,3,4,5,6,7,8,9,10,11,"12"])", "[]"};
        odd << fmt::format(R"({{"id":"odd{}","n":-1,"k":1,"v":{}}})", n, vectors[n % 4]) << '\n';
    }
    container.import_items({{"odd", &odd}});
    const std::string distance = "VectorDistance(c.v, " + near + ")";
    const std::vector<Json> rows =
        container.query("SELECT TOP 1101 c.n, " + distance + " AS d FROM c ORDER BY " + distance).to_vector();
    CHECK(rows.at(1099)["n"] != -1);
    CHECK(rows.at(1100) == Json::parse(R"({"n": -1})"));
    CHECK(rows_of(container.query("SELECT TOP 1 VALUE c.n FROM c ORDER BY VectorDistance(c.v, [1, 2, 3])")) ==
          Json::parse("[-1]"));
}

TEST_CASE("a full-text index follows the policy, its language too") {
    const Account account = Account::in_memory();
    std::string items;
    for (int n = 0; n < 1100; ++n) items += fmt::format(R"({{"id":"{}","text":"Häuser"}})", n);
    const Container container = container_of(account, items);
    const auto count_in = [&](std::string_view language) {
        ContainerProperties properties = container.properties();
        properties.definition = Json::parse(fmt::format(
            R"({{"fullTextPolicy": {{"fullTextPaths": [{{"path": "/text", "language": "{}"}}]}}, "indexingPolicy":
                {{"fullTextIndexes": [{{"path": "/text"}}]{}}}}})",
            language, without_columns));
        container.replace(properties);
        const char* sql = "SELECT VALUE COUNT(1) FROM c WHERE FullTextContains(c.text, 'haus')";
        CHECK(items_fetched(container, sql) == 0);
        return container.query(sql).to_vector().at(0);
    };
    CHECK(count_in("en-US") == 0);
    CHECK(count_in("de-DE") == 1100);
    CHECK(account.verify().problems.empty());
}

TEST_CASE("writes are found at once, and reach the index of a delta when their process closes") {
    const auto store = make_store("memory");
    const auto open = [&] { return Account(store).database("db0").container("items"); };
    container_of(Account(store), searchable_items(2000), indexed());
    const std::string sql = "SELECT VALUE COUNT(1) FROM c WHERE FullTextContains(c.text, 'w7')";
    {
        const Container container = open();
        for (int n = 0; n < 5; ++n) container.upsert_item(fmt::format(R"({{"id":"new{}","k":0,"text":"w7"}})", n));
        container.delete_item("7", {7});
        CHECK(container.query(sql).to_vector().at(0) == 24);
    }
    CHECK(open().query(sql).to_vector().at(0) == 24);
    CHECK(items_fetched(open(), sql) == 0);
}

std::pair<std::string, std::string> only_tile(ItemStore& store) {
    StoreEntry first;
    const auto snapshot = store.snapshot();
    const auto cursor = snapshot->scan(KeySpace::Tiles, std::string(1, '\0'), "\xFF");
    REQUIRE(cursor->next(first));
    return {std::string(first.key), std::string(first.value)};
}

void put_tile(ItemStore& store, const std::string& key, const std::string& tile) {
    store.transact({}, [&](StoreTransaction& transaction) { transaction.put(KeySpace::Tiles, key, tile); });
}

TEST_CASE("a tile that was stored without its declared indexes is scanned, and then rebuilt") {
    const auto store = make_store("memory");
    const auto open = [&] { return Account(store).database("db0").container("items"); };
    ContainerProperties properties = indexed();
    properties.definition =
        Json::parse(fmt::format(R"({{"indexingPolicy": {{"automatic": true{}}}}})", without_columns));
    container_of(Account(store), searchable_items(1100), properties);
    const auto [key, without_indexes] = only_tile(*store);
    properties = open().properties();
    properties.definition = indexed().definition;
    open().replace(properties);
    put_tile(*store, key, without_indexes);

    CHECK(Account(store).verify().problems.empty());
    CHECK(items_fetched(open(), count_word) == 1100);
    CHECK(items_fetched(open(), count_word) == 0);
}

TEST_CASE("a damaged search index gives no wrong row, and verify finds it") {
    const auto store = make_store("memory");
    container_of(Account(store), searchable_items(1100), indexed());
    const auto [key, sound] = only_tile(*store);
    const std::string queries[] = {count_word, best_texts, nearest};
    std::vector<Json> expected;
    for (const std::string& sql : queries)
        expected.push_back(rows_of(Account(store).database("db0").container("items").query(sql)));

    constexpr std::size_t places = 150;
    std::size_t rescued = 0;
    for (std::size_t place = 0; place < places; ++place) {
        CAPTURE(place);
        std::string damaged = sound;
        damaged[place * damaged.size() / places] ^= 0x10;
        put_tile(*store, key, damaged);
        const Account account(store);
        CHECK(account.verify().problems.size() == 1);
        for (std::size_t i = 0; i < expected.size(); ++i) {
            try {
                Rows rows = account.database("db0").container("items").query(queries[i]);
                const Json found = Json::array(rows.to_vector());
                CHECK(found == expected[i]);
                rescued += rows.statistics().items_fetched >= 1100 ? 1 : 0;
            } catch (const Error& error) {
                CHECK(mentions(error, "run the query again"));
            }
        }
    }
    CHECK(rescued > places / 3);
}

}  // namespace
}  // namespace orrery::testing
