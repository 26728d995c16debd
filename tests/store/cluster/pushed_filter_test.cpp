// The shards compare by MongoDB's rules, and must never hold back an item that the query's own rules would keep.

#include <fmt/format.h>

#include "executor/fixture.h"
#include "support/random_queries.h"

namespace orrery::testing {
namespace {

/// The same items on the cluster and in memory.
class Twins {
public:
    explicit Twins(const std::string& items)
        : remote_(container_of(Account(make_cluster_store()), items)),
          local_(container_of(Account::in_memory(), items)) {}

    struct Outcome {
        std::size_t rows;
        std::size_t shipped;
    };

    Outcome require_same_rows(const std::string& condition, const Parameters& parameters = {}) const {
        const std::string sql = "SELECT VALUE c.id FROM c WHERE " + condition;
        INFO(sql);
        Rows remote = remote_.query(sql, parameters, {.use_routing = false});
        const std::vector<Json> rows = remote.to_vector();
        REQUIRE(Json::array(rows) ==
                rows_of(local_.query(sql, parameters, {.use_routing = false, .use_index = false})));
        return {rows.size(), remote.statistics().items_read};
    }

private:
    Container remote_;
    Container local_;
};

TEST_CASE("a filter that is pushed down loses no row") {
    constexpr std::size_t item_count = 100;
    std::size_t narrowed_with_rows = 0;
    for (std::uint64_t seed = 1; seed <= 2; ++seed) {
        Dice dice(seed);
        RandomQueries queries(dice);
        const Twins twins(random_items(dice, item_count));
        for (int i = 0; i < 400; ++i) {
            const std::string condition = queries.fill(dice.pick({"$P", "$T", "NOT ($T)", "$A $O $V", "NOT ($V $O $A)",
                                                                  "c.x $O $S", "$A $O $V AND NOT ($T OR $A $O $V)"}));
            CAPTURE(seed, i);
            const auto [rows, shipped] = twins.require_same_rows(condition, queries.take_parameters());
            if (rows > 0 && shipped < item_count) ++narrowed_with_rows;
        }
    }
    CHECK(narrowed_with_rows > 250);
}

TEST_CASE("nor does one on what is too long, too wide or too deep for the shards to test") {
    const std::string long_name(200, 'n');
    std::string items = fmt::format(R"({{"id": "long name", "{0}1": 1, "{0}2": 2}} {{"id": "wide")", long_name);
    for (int i = 0; i < 600; ++i) items += fmt::format(R"(, "p{0}": {0})", i);
    items += "}";
    // Around the length at which keys are cut, which may be within a character.
    const auto text = [](std::size_t length) { return '"' + std::string(length, 'a') + "é\""; };
    for (std::size_t length = 59; length < 66; ++length)
        items += fmt::format(R"({{"id": "{}", "s": {}}})", length, text(length));
    const Twins twins(items);

    for (std::size_t length = 59; length < 66; ++length) {
        for (const char* comparison : {"=", "!=", "<", "<=", ">", ">="}) {
            twins.require_same_rows(fmt::format("c.s {} {}", comparison, text(length)));
        }
        CHECK(twins.require_same_rows(fmt::format("STARTSWITH(c.s, {})", text(length))).rows == 1);
    }
    CHECK(twins.require_same_rows("c." + long_name + "2 = 2").rows == 1);
    CHECK(twins.require_same_rows("c.p599 = 599").rows == 1);
    CHECK(twins.require_same_rows("NOT (c.p1 < 0 / 0)").shipped > 0);
    CHECK(twins.require_same_rows("c._ts > 0 AND IS_STRING(c._etag)").rows == 9);
    CHECK(twins.require_same_rows("c._ts < 5").shipped == 1);

    std::string deep = "c.id = '60'";
    for (int level = 0; level < 20; ++level) deep = fmt::format("(c.p1 = {0} OR (c.id != '{0}' AND {1}))", level, deep);
    CHECK(twins.require_same_rows(deep).rows == 2);
    std::vector<Json> many;
    for (int n = 0; n < 20'000; ++n) many.emplace_back(std::to_string(n));
    CHECK(twins.require_same_rows("ARRAY_CONTAINS(@many, c.id)", {{"@many", Json::array(many)}}).rows == 7);
}

}  // namespace
}  // namespace orrery::testing
