// A search index changes how fast a query is, and never what it returns.

#include <atomic>

#include "store/search/corpus.h"

namespace orrery::testing {
namespace {

/// $W is a term, $T a path to text, $V a vector, $O options, $F a filter and $K a count.
constexpr std::string_view shapes[] = {
    "SELECT VALUE COUNT(1) FROM c WHERE FullTextContains($T, $W) AND $F",
    "SELECT VALUE c.n FROM c WHERE $F AND FullTextContainsAll($T, $W, $W)",
    "SELECT VALUE c.n FROM c WHERE FullTextContainsAny($T, $W, $W, $W) AND NOT FullTextContains($T, $W)",
    "SELECT VALUE [FullTextContains($T, $W), FullTextContainsAll($T, $W, $W), _FullTextWordCount($T)] FROM c WHERE $F",
    "SELECT c.n, p.k FROM c JOIN p IN c.parts WHERE FullTextContains(p.text, $W) OR FullTextContains(c.text, $W)",
    "SELECT VALUE c.n FROM c WHERE EXISTS(SELECT 1 FROM p IN c.parts WHERE FullTextContainsAll(p.text, $W, $W))",
    ("SELECT VALUE [c.n, p.k, q.k] FROM c JOIN p IN c.parts JOIN q IN c.parts WHERE c.n < 600 AND "
     "FullTextContains(q.text, $W)"),
    ("SELECT VALUE c.n FROM c JOIN p IN c.parts WHERE c.n < 600 AND "
     "EXISTS(SELECT 1 FROM q IN c.parts WHERE q.k > p.k AND FullTextContainsAll(q.text, $W, $W))"),
    ("SELECT TOP $K VALUE [c.n, q.k] FROM c JOIN p IN c.parts JOIN q IN c.parts WHERE c.n < 600 "
     "ORDER BY _FullTextScore(q.text, [$W], 90, 400, [4]) DESC"),
    "SELECT VALUE [FullTextContains(c.parts[1].text, $W), _FullTextWordCount(c.parts[0].text)] FROM c",
    "SELECT VALUE FullTextContainsAny($T, $W, @odd) FROM c WHERE $F",
    "SELECT TOP $K VALUE c.n FROM c WHERE $F ORDER BY RANK FullTextScore($T, $W)",
    "SELECT c.n, c.text FROM c WHERE $F ORDER BY RANK FullTextScore($T, $W, $W, $W) OFFSET 3 LIMIT $K",
    "SELECT DISTINCT TOP $K VALUE c.tenant FROM c ORDER BY RANK FullTextScore($T, $W, $W)",
    "SELECT TOP $K VALUE c.n FROM c WHERE $F ORDER BY RANK RRF(FullTextScore($T, $W, $W), VectorDistance(c.v, $V))",
    "SELECT TOP $K VALUE c.n FROM c ORDER BY RANK RRF(FullTextScore($T, $W), FullTextScore($T, $W), [2, -1])",
    ("SELECT TOP $K c.n, _FullTextScore(c.text, ['red kite', 'w3'], 900, 4000, [40, 9]) AS score FROM c "
     "ORDER BY _FullTextScore(c.text, ['red kite', 'w3'], 900, 4000, [40, 9]) DESC"),
    "SELECT TOP $K VALUE c.n FROM c WHERE $F ORDER BY _FullTextScore($T, [$W, $W], 900, 0, [900, 0]) DESC",
    "SELECT TOP $K VALUE c.n FROM c ORDER BY _FullTextScore($T, [$W], 90, 400, [4])",
    "SELECT TOP $K VALUE c.n FROM c WHERE $F ORDER BY VectorDistance(c.v, $V)",
    "SELECT TOP $K c.n, c.v FROM c WHERE $F ORDER BY VectorDistance($V, c.v, false, $O)",
    "SELECT TOP $K VALUE c.missing ?? c.note.body FROM c ORDER BY RANK VectorDistance(c.v, $V, false, $O)",
    "SELECT TOP $K c.n, p.k FROM c JOIN p IN c.parts WHERE $F ORDER BY VectorDistance(c.v, $V)",
    "SELECT TOP $K VALUE c.n FROM c ORDER BY _VectorScore(c.v, $V, false, $O) ASC",
    "SELECT VALUE c.n FROM c WHERE c.n < 300 ORDER BY _VectorScore(c.v, $V, false, $O)",
    "SELECT VALUE c.n FROM c WHERE VectorDistance(c.v, $V, false, {'distanceFunction': 'cosine'}) >= 0.99 AND $F",
    "SELECT VALUE 0.5 < VectorDistance(c.v, $V, false, {'distanceFunction': 'euclidean'}) FROM c WHERE $F",
    "SELECT VALUE COUNT(1) FROM c WHERE NOT (VectorDistance(c.v, $V, false, $O) != 0) OR VectorDistance(c.v, $V) < 23",
};

class Searches {
public:
    Searches(std::uint64_t seed, std::size_t item_count)
        : dice(seed),
          item_count_(item_count),
          account(Account::in_memory({.clock = clock()})),
          container(container_of(account, items(0, item_count),
                                 {.partition_key = {"/tenant"}, .default_ttl = -1, .definition = definition(seed)}, 2)),
          seed_(seed) {}

    void change() {
        const std::size_t choice = dice.below(12);
        if (choice == 0) return change_policy();
        if (choice == 1) return import_more();
        if (choice < 4) return void(*seconds_ += 7);
        for (int i = 0; i < 8; ++i) {
            const std::size_t number = dice.below(item_count_);
            container.upsert_item(item(number));
            if (dice.one_in(3)) container.delete_item(std::to_string(number), {number % tenants});
        }
    }

    std::string query() {
        std::string sql;
        for (std::string_view rest = shapes[dice.below(std::size(shapes))]; !rest.empty();) {
            const bool is_hole = rest.front() == '$';
            sql += is_hole ? fill(rest[1]) : std::string(1, rest.front());
            rest.remove_prefix(is_hole ? 2 : 1);
        }
        return sql;
    }

    static constexpr std::size_t tenants = 7;
    Dice dice;

private:
    Clock clock() const {
        return [seconds = seconds_] { return std::chrono::system_clock::time_point(std::chrono::seconds(*seconds)); };
    }

    Json definition(std::uint64_t seed) {
        constexpr std::string_view types[] = {"flat", "quantizedFlat", "diskANN"};
        constexpr std::string_view distances[] = {"cosine", "euclidean", "dotproduct"};
        return search_definition(types[seed % 3], distances[seed % 3], dice.one_in(2) ? without_columns : "");
    }

    std::string fill(char hole) {
        switch (hole) {
            case 'T': return dice.pick({"c.text", "c.text", "c.note.body"});
            case 'V': return random_vector(dice);
            case 'K': return dice.pick({"1", "3", "10", "10", "60", "700"});
            case 'O':
                return fmt::format("{{'distanceFunction': '{}', 'searchListSizeMultiplier': 1}}",
                                   dice.pick({"cosine", "euclidean", "dotproduct"}));
            case 'F':
                return dice.pick({"true", "true", "c.tenant = 3", "c.n % 2 = 0", "c.n % 400 = 1", "c.n > 900",
                                  "FullTextContains(c.text, 'dog')"});
            default:
                return dice.one_in(3) ? random_words(dice, dice.one_in(20) ? 30 : 3) : '"' + random_word(dice) + '"';
        }
    }

    std::string item(std::size_t number) {
        std::string text = fmt::format(R"({{"id":"{0}","n":{0},"tenant":{1})", number, number % tenants);
        if (!dice.one_in(20)) text += R"(,"text":)" + random_text(dice);
        if (!dice.one_in(20)) text += R"(,"v":)" + random_vector(dice);
        if (dice.one_in(2)) text += fmt::format(R"(,"note":{{"body":{}}})", random_text(dice));
        if (dice.one_in(10)) text += fmt::format(R"(,"ttl":{})", 1 + dice.below(60));
        std::vector<std::string> parts(dice.below(dice.one_in(100) ? 40 : 4));
        for (std::string& part : parts)
            part = dice.one_in(9) ? "1" : fmt::format(R"({{"k":{},"text":{}}})", dice.below(99), random_words(dice, 4));
        return text + fmt::format(R"(,"parts":[{}]}})", fmt::join(parts, ","));
    }

    std::string items(std::size_t first, std::size_t end) {
        std::string lines;
        for (std::size_t number = first; number < end; ++number) lines += item(number) + '\n';
        return lines;
    }

    void import_more() {
        const std::size_t first = std::exchange(item_count_, item_count_ + 1 + dice.below(300));
        std::istringstream stream(items(first, item_count_));
        container.import_items({{"more", &stream}});
    }

    void change_policy() {
        ContainerProperties properties = container.properties();
        // The vector policy has to stay as it is, but the indexes may go and come back.
        properties.definition = definition(seed_);
        if (dice.one_in(4)) properties.definition.set("indexingPolicy", Json::object({}));
        container.replace(properties);
    }

    std::shared_ptr<std::atomic<std::int64_t>> seconds_ = std::make_shared<std::atomic<std::int64_t>>(1'700'000'000);
    std::size_t item_count_;

public:
    const Account account;
    const Container container;

private:
    std::uint64_t seed_;
};

TEST_CASE("a search gives the same rows with its index and without, while items change and expire") {
    std::size_t searches_with_rows = 0;
    for (std::uint64_t seed = 1; seed <= 4; ++seed) {
        CAPTURE(seed);
        Searches searches(seed, seed == 1 ? 9000 : 1200);
        for (int round = 0; round < (seed == 1 ? 80 : 300); ++round) {
            if (round % 5 == 4) searches.change();
            const std::string sql = searches.query();
            INFO("round " << round << ": " << sql);
            const Parameters odd = {{"@odd", Json::parse(searches.dice.pick(
                                                 {"7", R"({"term": "kite"})", R"({"term": "kyte", "distance": 1})"}))}};
            QueryOptions options;
            if (searches.dice.one_in(5)) options.partition_key = PartitionKey{searches.dice.below(Searches::tenants)};

            const Json rows = rows_of(searches.container.query(sql, odd, options));
            if (round % 6 == 0) {
                QueryOptions paged = options;
                paged.page_size = 1 + rows.elements().size() / 3;
                REQUIRE(rows_of_pages(searches.container, sql, odd, paged).text() == rows.text());
            }
            options.use_index = false;
            REQUIRE(rows_of(searches.container.query(sql, odd, options)).text() == rows.text());
            searches_with_rows += rows.elements().size() > 1 ? 1 : 0;
        }
        CHECK(searches.account.verify().problems.empty());
    }
    CHECK(searches_with_rows > 500);
}

}  // namespace
}  // namespace orrery::testing
