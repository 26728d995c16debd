// Laws that hold for any items, any partition layout and any query.

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "executor/fixture.h"
#include "support/random_queries.h"

namespace orrery::testing {
namespace {

struct Trial {
    std::string sql;
    Parameters parameters;
};

std::ostream& operator<<(std::ostream& out, const Trial& trial) {
    out << trial.sql;
    for (const auto& [name, value] : trial.parameters) out << "\n  " << name << " = " << value;
    return out;
}

/// Random items under a random key, on a random number of partitions.
struct World {
    World(std::uint64_t seed, std::size_t item_count, const Account& account = Account::in_memory())
        : dice(seed), container(make_container(account, item_count)) {}

    Container make_container(const Account& account, std::size_t item_count) {
        ContainerProperties properties{.partition_key = random_partition_key(dice)};
        if (properties.partition_key.size() == 1 && dice.one_in(3)) properties.hash_version = 1;
        // Splits by size put boundaries inside a key prefix, which an even layout does not.
        if (dice.one_in(2)) properties.max_physical_partition_bytes = 4000;
        return container_of(account, random_items(dice, item_count), properties, 1 + dice.below(9));
    }

    Trial with_parameters(std::string sql) { return {std::move(sql), queries.take_parameters()}; }
    Json run(const Trial& trial, const QueryOptions& options = {}) const {
        return rows_of(container.query(trial.sql, trial.parameters, options));
    }
    std::string key() const { return fmt::format("{}", fmt::join(container.properties().partition_key, ",")); }

    Dice dice;
    RandomQueries queries{dice};
    Container container;
};

TEST_CASE("a routed query gives the rows of a full scan") {
    std::size_t narrowed_with_rows = 0;
    for (std::uint64_t seed = 1; seed <= 24; ++seed) {
        World world(seed, 200);
        CAPTURE(seed, world.key());
        for (int i = 0; i < 400; ++i) {
            const std::string filter = world.dice.pick({"$P", "$R", "$R", "$R OR $R", "$R AND $P", "NOT ($R)"});
            const Trial trial = world.with_parameters(
                i % 4 == 0 ? world.queries.query() : world.queries.fill("SELECT VALUE c.id FROM c WHERE " + filter));
            INFO(trial);
            Rows routed = world.container.query(trial.sql, trial.parameters);
            const std::vector<Json> rows = routed.to_vector();
            REQUIRE(Json::array(rows) == world.run(trial, full_scan));
            if (routed.statistics().route != RouteKind::FanOut && !rows.empty()) ++narrowed_with_rows;
        }
    }
    CHECK(narrowed_with_rows > 600);
}

TEST_CASE("every backend gives the rows that memory gives") {
    ON_EVERY_BACKEND(store);
    const Account account(store);
    for (std::uint64_t seed = 1; seed <= 2; ++seed) {
        World world(seed, 100, account);
        const World reference(seed, 100);
        for (int i = 0; i < 60; ++i) {
            const Trial trial = world.with_parameters(world.queries.fill(
                i % 2 == 0 ? "SELECT c.id, c.x, c.kids FROM c WHERE $P ORDER BY c.seq $D"
                           : "SELECT c.x, COUNT(1), SUM(c.seq) FROM c JOIN t IN c.tags WHERE $P GROUP BY c.x"));
            // The two imports can fall in different seconds.
            if (trial.sql.find("_ts") != std::string::npos) continue;
            INFO(trial);
            REQUIRE(world.run(trial) == reference.run(trial, full_scan));
        }
    }
}

TEST_CASE("the rows where a predicate is true, false and neither add up to all rows") {
    constexpr std::size_t item_count = 120;
    std::vector<std::int64_t> all(item_count);
    std::iota(all.begin(), all.end(), 0);
    std::size_t split_three_ways = 0;

    for (std::uint64_t seed = 101; seed <= 110; ++seed) {
        World world(seed, item_count);
        CAPTURE(seed, world.key());
        for (int i = 0; i < 150; ++i) {
            const Trial predicate = world.with_parameters(world.queries.predicate());
            INFO(predicate);
            std::vector<std::int64_t> found;
            int parts_with_rows = 0;
            for (const char* test : {"", "NOT ", "NOT IS_BOOL"}) {
                const std::string sql = fmt::format("SELECT VALUE c.seq FROM c WHERE {}({})", test, predicate.sql);
                const std::vector<Json> rows = world.container.query(sql, predicate.parameters).to_vector();
                for (const Json& row : rows) found.push_back(row.as_integer());
                parts_with_rows += rows.empty() ? 0 : 1;
            }
            std::sort(found.begin(), found.end());
            REQUIRE(found == all);
            if (parts_with_rows == 3) ++split_three_ways;
        }
    }
    CHECK(split_three_ways > 400);
}

TEST_CASE("WHERE keeps the rows on which the same predicate, selected, is true") {
    for (std::uint64_t seed = 201; seed <= 206; ++seed) {
        World world(seed, 120);
        CAPTURE(seed, world.key());
        for (int i = 0; i < 150; ++i) {
            const auto [predicate, parameters] = world.with_parameters(world.queries.predicate());
            const Trial filtered{"SELECT VALUE c.id FROM c WHERE " + predicate, parameters};
            const Trial selected{"SELECT VALUE (" + predicate + ") ? c.id : undefined FROM c", parameters};
            INFO(filtered);
            REQUIRE(world.run(filtered) == world.run(selected, full_scan));
        }
    }
}

TEST_CASE("pages joined together are the unpaged result") {
    std::size_t with_several_pages = 0;
    for (std::uint64_t seed = 301; seed <= 310; ++seed) {
        World world(seed, 80);
        CAPTURE(seed, world.key());
        for (int i = 0; i < 100; ++i) {
            const Trial trial = world.with_parameters(world.queries.query());
            const std::size_t page_size = 1 + world.dice.below(12);
            INFO(trial << "\nin pages of " << page_size);
            const Json whole = world.run(trial);
            REQUIRE(rows_of_pages(world.container, trial.sql, trial.parameters, {.page_size = page_size}) == whole);
            if (whole.elements().size() > page_size) ++with_several_pages;
        }
    }
    CHECK(with_several_pages > 200);
}

}  // namespace
}  // namespace orrery::testing
