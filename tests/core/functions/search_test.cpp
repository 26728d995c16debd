// Ranking, vectors and shapes, against answers worked out another way.

#include <cmath>
#include <numbers>
#include <random>

#include "core/functions/caller.h"
#include "core/functions/search/ranking.h"
#include "core/functions/search/text_analyser.h"
#include "core/functions/search/vector.h"
#include "core/functions/spatial/chain.h"
#include "core/json/text.h"
#include "support/catch.h"

namespace orrery::functions {
namespace {

using json::Value;
using testing::Caller;

Value parsed(std::string_view text, json::Arena& arena) {
    json::Builder builder;
    json::parse(text, builder);
    return arena.copy(builder.value());
}

void check_near(const std::vector<double>& actual, const std::vector<double>& expected) {
    REQUIRE(actual.size() == expected.size());
    for (std::size_t i = 0; i < actual.size(); ++i) {
        CAPTURE(i, actual[i], expected[i]);
        CHECK(std::abs(actual[i] - expected[i]) <= 1e-12);
    }
}

TEST_CASE("BM25 favours rare words, repeats and short texts") {
    Caller call;
    const Value terms[] = {Value::string("red"), Value::string("kites"), Value::string("the kite"), Value::integer(7)};
    const SearchTerms search(call.arena.array(terms), Language::English, call.context);
    const Value texts = parsed(R"(["The red kite", "Kites, kites and more kites", "a red bicycle with red wheels",
                                   "red", "blue sky", 42])",
                               call.arena);
    std::vector<TermCounts> counts;
    CorpusStatistics halves[2];
    for (const Value text : texts.elements()) {
        counts.push_back(search.count_in(text, call.context));
        halves[counts.size() % 2].add(counts.back());
    }
    halves[0].merge(halves[1]);
    std::vector<double> scores;
    for (const TermCounts& text : counts) scores.push_back(Bm25(halves[0]).score(text));

    // Six texts of 2, 4, 4, 1, 2 and 0 words. Three have "red" and two have "kite".
    const auto rarity = [](double with) { return std::log(1 + (6 - with + 0.5) / (with + 0.5)); };
    const double red = rarity(3);
    const double kite = rarity(2);
    const auto weight = [](double times, double words) { return times * 2.2 / (times + 0.3 + 0.9 * words * 6 / 13); };
    check_near(scores,
               {(red + kite) * weight(1, 2), kite * weight(3, 4), red * weight(2, 4), red * weight(1, 1), 0, 0});
}

TEST_CASE("a text has the words of its pieces between spaces, whatever their length and characters") {
    Caller call;
    TextAnalyser analyser(Language::English);
    const auto words_of = [&](const std::string& text) {
        std::string words;
        analyser.for_each_word(text, call.arena, [&](std::string_view word) { words.append(word) += '|'; });
        return words;
    };
    std::string text;
    std::string expected;
    for (std::size_t length = 1; length < 20; ++length) {
        for (const char* ending : {"", "Z9", "'s", "’", "é", "-x", "_", "`{/:"}) {
            const std::string piece = std::string(length, 'a') + ending;
            text += piece + ' ';
            expected += words_of(piece);
        }
    }
    CHECK(words_of(text) == expected);
    CHECK(words_of("Dog's DOGS’ x-1 é_") == "dog's|dogs|x|1|é|");
}

TEST_CASE("a term of several words is scored as one phrase") {
    Caller call;
    const Value terms[] = {Value::string("kite"), Value::string("red kites"), Value::string("The Red Kite"),
                           Value::string("the")};
    const SearchTerms search(call.arena.array(terms), Language::English, call.context);
    const auto occurrences_in = [&](std::string_view text) {
        return search.count_in(Value::string(text), call.context).occurrences;
    };
    using Counts = std::vector<std::uint32_t>;
    CHECK(occurrences_in("red kite, red kites and a kite") == Counts{2, 3});
    CHECK(occurrences_in("a kite that is red") == Counts{0, 1});
    CHECK(occurrences_in("red sky, bored kitten").empty());
}

TEST_CASE("rank fusion sums weighted reciprocal ranks") {
    const std::vector<double> relevance = {3, 9, 3, 0};
    const std::vector<double> distance = {0.1, NAN, 0.7, 0.4};
    const ScoreColumn both[] = {{relevance, true, 2}, {distance, false, 1}};
    check_near(fuse_ranks(both), {2.0 / 62 + 1.0 / 61, 2.0 / 61 + 1.0 / 64, 2.0 / 62 + 1.0 / 63, 2.0 / 63 + 1.0 / 62});
    const ScoreColumn reversed[] = {{distance, false, -1}};
    check_near(fuse_ranks(reversed), {1.0 / 63, 1.0 / 64, 1.0 / 61, 1.0 / 62});
}

TEST_CASE("VectorDistance agrees with plain loops at every length") {
    Caller call;
    std::mt19937 random(2);
    std::uniform_real_distribution<double> entry(-1, 1);
    for (int size = 1; size <= 40; ++size) {
        std::vector<Value> left, right;
        double product = 0, left_squares = 0, right_squares = 0, gap_squares = 0;
        for (int i = 0; i < size; ++i) {
            const double a = left.emplace_back(Value::number(entry(random))).as_number();
            const double b = right.emplace_back(Value::number(entry(random))).as_number();
            product += a * b;
            left_squares += a * a;
            right_squares += b * b;
            gap_squares += (a - b) * (a - b);
        }
        const auto distance = [&](std::string_view options) {
            return call("VectorDistance", {call.arena.array(left), call.arena.array(right), Value::boolean(true),
                                           parsed(options, call.arena)})
                .as_number();
        };
        check_near({distance("{}"), distance(R"({"distanceFunction": "dotproduct"})"),
                    distance(R"({"distanceFunction": "euclidean"})")},
                   {product / std::sqrt(left_squares * right_squares), product, std::sqrt(gap_squares)});
    }
}

TEST_CASE("vector options are checked, and say which way is nearer") {
    json::Arena arena;
    CHECK(!vector_options_fault({}));
    CHECK(!vector_options_fault(parsed(R"({"dataType": "Float32", "searchListSizeMultiplier": 100})", arena)));
    CHECK(vector_options_fault(parsed(R"({"searchListSizeMultiplier": 0})", arena)) ==
          "the 'VectorDistance' option 'searchListSizeMultiplier' must be a number from 1 to 100, not 0");
    for (const char* options :
         {"7", R"({"dataType": "double"})", R"({"distanceFunction": 1})", R"({"filterPriority": 2})"})
        CHECK(vector_options_fault(parsed(options, arena)));
    CHECK(larger_is_nearer({}));
    CHECK(larger_is_nearer(parsed(R"({"distanceFunction": "DotProduct"})", arena)));
    CHECK(!larger_is_nearer(parsed(R"({"distanceFunction": "Euclidean"})", arena)));
}

TEST_CASE("a ring holds the points that counting crossings in a plane says it holds") {
    // Seen from the centre of the sphere, straight lines in the plane z = 1 are great circles.
    using spatial::Vector;
    std::mt19937 random(3);
    std::uniform_real_distribution<double> fraction(0.05, 1);
    for (int corners = 3; corners < 60; ++corners) {
        const double size = std::pow(10, 1 - corners % 7);
        std::vector<Vector> star, ring;
        for (int i = 0; i < corners; ++i) {
            const double angle = 2 * std::numbers::pi * i / corners;
            const double radius = size * fraction(random);
            ring.push_back(unit(star.emplace_back(Vector{radius * std::cos(angle), radius * std::sin(angle), 1})));
        }
        ring.push_back(ring.front());
        const spatial::Chain chain(ring, spatial::Surface::Globe);
        for (int round = 0; round < 200; ++round) {
            const Vector point{size * (2 * fraction(random) - 1), size * (2 * fraction(random) - 1), 1};
            bool is_inside = false;
            for (std::size_t i = 0; i < star.size(); ++i) {
                const Vector a = star[i], b = star[(i + 1) % star.size()];
                if ((a.y > point.y) != (b.y > point.y) && point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y))
                    is_inside = !is_inside;
            }
            REQUIRE((chain.locate(unit(point)) == spatial::Location::Inside) == is_inside);
            REQUIRE(chain.locate(unit(point) * -1) == spatial::Location::Outside);
        }
    }
}

}  // namespace
}  // namespace orrery::functions
