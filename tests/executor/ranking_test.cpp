// The order of ranked results, against scores computed here from the textbook formulas and not by the library.

#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include <fmt/format.h>

#include "executor/fixture.h"

namespace orrery::testing {
namespace {

using Scores = std::vector<double>;  ///< One for each article; larger is better.
using Vector = std::vector<double>;

/// Each is its own stem, and none is a stop word.
constexpr std::string_view vocabulary[] = {"owl", "fox", "elk", "yak", "cod", "eel", "hen", "ram"};

struct Article {
    std::vector<std::string_view> words;
    Vector embedding;
};

Vector random_vector(std::mt19937& random) {
    Vector vector(19);  // No multiple of any register's width.
    for (double& component : vector) component = static_cast<double>(random() % 2001) / 1000 - 1;
    return vector;
}

double dot(const Vector& a, const Vector& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

struct Library {
    Library(std::size_t partitions, std::mt19937 random)
        : target(random_vector(random)),
          container(container_of(Account::in_memory(), "", {.partition_key = {"/shelf"}}, partitions)) {
        for (int n = 0; n < 150; ++n) {
            Article& article = articles.emplace_back(Article{.embedding = random_vector(random)});
            // The product of two draws makes some words far more common than others.
            for (std::size_t length = 1 + random() % 30; length > 0; --length)
                article.words.push_back(vocabulary[random() % 8 * (random() % 9) / 8]);
            container.create_item(fmt::format(R"({{"id": "{0}", "n": {0}, "shelf": {1}, "text": "{2}", "v": [{3}]}})",
                                              n, n % 5, fmt::join(article.words, " "),
                                              fmt::join(article.embedding, ",")));
        }
    }

    /// Okapi BM25 with k1 = 1.2 and b = 0.75.
    Scores bm25(std::initializer_list<std::string_view> terms) const {
        const auto total = static_cast<double>(articles.size());
        const Scores lengths = each([](const Article& article) { return static_cast<double>(article.words.size()); });
        const double mean_length = std::accumulate(lengths.begin(), lengths.end(), 0.0) / total;
        Scores scores(articles.size());
        for (const std::string_view term : terms) {
            const Scores counts =
                each([&](const Article& a) { return static_cast<double>(std::ranges::count(a.words, term)); });
            const double holders = total - static_cast<double>(std::ranges::count(counts, 0.0));
            const double idf = std::log((total - holders + 0.5) / (holders + 0.5) + 1);
            for (std::size_t n = 0; n < scores.size(); ++n)
                scores[n] += idf * counts[n] * 2.2 / (counts[n] + 1.2 * (0.25 + 0.75 * lengths[n] / mean_length));
        }
        return scores;
    }

    Scores dot_product() const {
        return each([&](const Article& article) { return dot(article.embedding, target); });
    }
    Scores cosine() const {
        return each([&](const Article& article) {
            const Vector& v = article.embedding;
            return dot(v, target) / std::sqrt(dot(v, v) * dot(target, target));
        });
    }
    Scores minus_euclidean() const {
        return each([&](const Article& article) {
            const Vector& v = article.embedding;
            return -std::sqrt(dot(v, v) - 2 * dot(v, target) + dot(target, target));
        });
    }

    Scores each(const std::function<double(const Article&)>& measure) const {
        Scores scores;
        for (const Article& article : articles) scores.push_back(measure(article));
        return scores;
    }

    /// Checks that `clauses` gives the articles on the first `shelves` shelves best first: all, the top ten, and in
    /// pages.
    void check_order(const std::string& clauses, const Scores& scores, std::size_t shelves = 5) const {
        INFO(clauses);
        const Parameters parameters = {{"@v", Json::array({target.begin(), target.end()})}};
        const std::string sql = "SELECT VALUE c.n FROM c " + clauses;
        const std::vector<Json> rows = container.query(sql, parameters).to_vector();

        Scores expected;
        for (std::size_t n = 0; n < scores.size(); ++n) {
            if (n % 5 < shelves) expected.push_back(scores[n]);
        }
        std::ranges::sort(expected, std::greater());
        Scores found;
        for (const Json& n : rows) found.push_back(scores.at(static_cast<std::size_t>(n.as_integer())));
        REQUIRE(std::set(expected.begin(), expected.end()).size() > 20);
        REQUIRE_THAT(found, Catch::Matchers::Approx(expected).epsilon(1e-12));

        CHECK(container.query(sql + " OFFSET 0 LIMIT 10", parameters).to_vector() ==
              std::vector(rows.begin(), rows.begin() + 10));
        CHECK(rows_of_pages(container, sql, parameters, {.page_size = 40}) == Json::array(rows));
    }

    Vector target;
    Container container;
    std::vector<Article> articles;
};

/// Reciprocal rank fusion over the first `shelves` shelves. Equal scores share a rank, and no rank is skipped.
Scores fused(const std::vector<std::pair<Scores, double>>& weighted, std::size_t shelves = 5) {
    Scores total(weighted.front().first.size());
    for (const auto& [scores, weight] : weighted) {
        std::set<double, std::greater<>> distinct;
        for (std::size_t n = 0; n < scores.size(); ++n) {
            if (n % 5 < shelves) distinct.insert(scores[n]);
        }
        for (std::size_t n = 0; n < scores.size(); ++n)
            total[n] +=
                weight / (60.0 + 1 + static_cast<double>(std::distance(distinct.begin(), distinct.find(scores[n]))));
    }
    return total;
}

TEST_CASE("ranked rows come in the order of independently computed scores") {
    const std::size_t partitions = GENERATE(1, 4);
    const Library library(partitions, std::mt19937(partitions));

    SECTION("FullTextScore") {
        library.check_order("ORDER BY RANK FullTextScore(c.text, 'fox')", library.bm25({"fox"}));
        library.check_order("ORDER BY RANK FullTextScore(c.text, 'The Owls', 'eel')", library.bm25({"owl", "eel"}));
        // How rare a word is does not depend on the filter.
        library.check_order("WHERE c.shelf IN (0, 1) ORDER BY RANK FullTextScore(c.text, 'owl', 'cod', 'hen')",
                            library.bm25({"owl", "cod", "hen"}), 2);
    }
    SECTION("VectorDistance") {
        library.check_order("ORDER BY VectorDistance(c.v, @v)", library.cosine());
        library.check_order("WHERE c.shelf < 3 ORDER BY RANK VectorDistance(@v, c.v)", library.cosine(), 3);
        library.check_order("ORDER BY VectorDistance(c.v, @v, true, {distanceFunction: 'dotproduct'})",
                            library.dot_product());
        library.check_order("ORDER BY VectorDistance(c.v, @v, true, {distanceFunction: 'euclidean'})",
                            library.minus_euclidean());
    }
    SECTION("RRF") {
        const std::string scorers =
            "FullTextScore(c.text, 'elk'), VectorDistance(c.v, @v, true, {distanceFunction: 'euclidean'})";
        const Scores text = library.bm25({"elk"});
        const Scores nearness = library.minus_euclidean();
        library.check_order("ORDER BY RANK RRF(" + scorers + ")", fused({{text, 1}, {nearness, 1}}));
        library.check_order("ORDER BY RANK RRF(" + scorers + ", [3, 0.5])", fused({{text, 3}, {nearness, 0.5}}));
        library.check_order("WHERE c.shelf < 2 ORDER BY RANK RRF(" + scorers + ", VectorDistance(c.v, @v))",
                            fused({{text, 1}, {nearness, 1}, {library.cosine(), 1}}, 2), 2);
    }
}

}  // namespace
}  // namespace orrery::testing
