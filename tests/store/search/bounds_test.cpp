// What the indexes promise to their readers, on their own.

#include <cmath>

#include "core/functions/call_context.h"
#include "store/search/corpus.h"
#include "store/search/text_index.h"
#include "store/search/text_writer.h"
#include "store/search/vector_index.h"
#include "store/search/vector_writer.h"

namespace orrery::testing {
namespace {

using namespace store::search;
using json::Value;

std::vector<Value> views_of(const std::vector<Json>& owners) {
    std::vector<Value> values;
    values.reserve(owners.size());
    for (const Json& owner : owners) values.push_back(json::view(owner));
    return values;
}

/// Vectors whose numbers lie within `spread` of `offset`, or are whole numbers like those of an int8 embedding.
Json vector_near(Dice& dice, std::size_t size, double offset, double spread) {
    std::vector<Json> numbers;
    for (std::size_t i = 0; i < size; ++i)
        numbers.emplace_back(offset + spread * (static_cast<double>(dice.below(255)) - 127) / 127);
    return Json::array(numbers);
}

TEST_CASE("the bounds of a distance hold it, and are narrow") {
    const auto [size, offset, spread] = GENERATE(table<std::size_t, double, double>({{1, 0, 1},
                                                                                     {3, 1e6, 1e-3},
                                                                                     {33, 0, 127},
                                                                                     {384, 0.05, 0.01},
                                                                                     {4096, 0, 1},
                                                                                     {64, 0, 1e-14},
                                                                                     {64, 1e13, 1e13},
                                                                                     {8, 1, 0}}));
    const std::string metric = GENERATE("cosine", "dotproduct", "euclidean");
    CAPTURE(size, offset, spread, metric);
    Dice dice(size);
    std::vector<Json> vectors(60);
    for (Json& vector : vectors) vector = vector_near(dice, size, offset, spread);
    const std::vector<Value> entries = views_of(vectors);
    const std::string stored = write_vector_index(entries, size);
    VectorIndex index;
    index.open(stored, nullptr);

    json::Arena arena;
    const functions::QueryClock clock{};
    functions::CallContext context(arena, clock);
    const functions::Function& distance = *functions::find_function("VectorDistance");
    const Json options = Json::object({{"distanceFunction", metric}});
    const Json query = GENERATE(true, false) ? vectors[7] : vector_near(dice, size, offset, spread);
    std::array arguments = {Value(), json::view(query), Value::boolean(false), json::view(options)};
    const auto call = functions::describe_distance_call(distance, std::span(arguments).subspan(1));
    const Bounds bounds = index.bound(call.value(), json::Selection::range(0, entries.size()), arena).value();

    double least = HUGE_VAL;
    double greatest = -HUGE_VAL;
    std::vector<double> widths;
    for (std::size_t i = 0; i < entries.size(); ++i) {
        arguments[0] = entries[i];
        const double exact = distance.implementation(arguments, context).as_number();
        REQUIRE((bounds.lows[i] <= exact && exact <= bounds.highs[i]));
        least = std::min(least, exact);
        greatest = std::max(greatest, exact);
        widths.push_back(bounds.highs[i] - bounds.lows[i]);
    }
    std::ranges::sort(widths);
    if (size >= 33 && size <= 384) CHECK(widths[widths.size() / 2] < (greatest - least) / 8);
}

TEST_CASE("postings count the occurrences of a phrase that do not overlap") {
    const std::vector<Json> texts = {"x x x x x", 7, "y x of the y X", "", "x y x y x", "y"};
    const std::string stored = TextWriter().write(views_of(texts), functions::Language::English);
    TextIndex index;
    index.open(stored, nullptr);
    const auto postings = [&](const std::vector<std::string>& phrase) {
        std::string listed;
        for (const auto [entry, occurrences] : index.postings(phrase))
            listed += fmt::format("{}:{} ", entry, occurrences);
        return listed;
    };
    CHECK(postings({"x"}) == "0:5 2:2 4:3 ");
    CHECK(postings({"x", "x"}) == "0:2 ");
    CHECK(postings({"y", "x"}) == "2:2 4:2 ");
    CHECK(postings({"x", "y", "x"}) == "2:1 4:1 ");
    CHECK(postings({"x", "z"}).empty());
    CHECK(postings({}).empty());
    CHECK(index.word_count() == 15);
    CHECK(index.lengths()[2] == 4);
    CHECK((index.lengths().is_text(3) && !index.lengths().is_text(1)));

    std::string impacts;
    const std::string y[] = {"y"};
    for (const auto [occurrences, length] : index.impacts(y)) impacts += fmt::format("{}/{} ", occurrences, length);
    CHECK(impacts == "2/4 1/1 ");
}

}  // namespace
}  // namespace orrery::testing
