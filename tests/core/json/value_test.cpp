#include <charconv>
#include <cmath>
#include <random>

#include "core/json/arena.h"
#include "core/json/compare.h"
#include "core/json/text.h"
#include "support/catch.h"

namespace orrery::json {
namespace {

using testing::error_of;
using testing::mentions;

std::string sort_key(const Json& value) {
    std::string key;
    append_sort_key(view(value), key);
    return key;
}

std::string nested(std::size_t depth) {
    return "{\"a\":" + std::string(depth, '[') + "1" + std::string(depth, ']') + "}";
}

TEST_CASE("text survives the binary format") {
    const std::string text =
        GENERATE(as<std::string>(), "null", "true", "0", "-1", "127", "128", "-129", "9223372036854775807",
                 "-9223372036854775808", "0.1", "1e+300", "1e-07", R"("")", R"("eight by\"tes \\ \n \u0000 é 😀")",
                 "[]", "{}", R"({"z":1,"a":[null,{"":false}],"m":{}})", "{\"" + std::string(300, 'n') + "\":1}",
                 "[\"" + std::string(70000, 'x') + "\",2]");
    const Json value = Json::parse(text);
    CHECK(value.text() == text);
    CHECK(is_well_formed(Encoding::of(value)));
}

TEST_CASE("containers are read alike on both sides of the offset width") {
    for (std::size_t size = max_narrow_payload - 30; size < max_narrow_payload + 5; ++size) {
        const Json object = Json::object({{"big", std::string(size, 'x')}, {"n", 7}});
        REQUIRE(object["n"] == 7);
        REQUIRE(object["big"].as_string().size() == size);
        Builder builder;
        REQUIRE(builder.extend(view(object)).add("m", Value::integer(8)).end().json()["n"] == 7);
    }
}

TEST_CASE("numbers are written plainly, and long integers become doubles") {
    CHECK(Json::parse("[1.0, 1e3, -0.0, 1e15]").text() == "[1,1000,0,1000000000000000]");
    CHECK(Json::parse(R"(["100000000000000000000", 100000000000000000000, -100000000000000000000])").text() ==
          R"(["100000000000000000000",1e+20,-1e+20])");
    CHECK(mentions(error_of([] { Json::parse("1e999"); }), "too large"));
}

TEST_CASE("a number is written with the fewest digits that read back") {
    std::mt19937_64 random(1);
    for (int i = 0; i < 100'000; ++i) {
        const auto digits = static_cast<double>(1 + (random() >> (7 + random() % 57)));
        double number = (i % 2 == 0 ? digits : -digits) / std::pow(10, random() % 6);
        if (i % 5 == 0) number = std::nextafter(number, 0);
        char expected[64];
        char* end = std::to_chars(expected, std::end(expected), number, std::chars_format::fixed).ptr;
        if (const std::string text = json::to_text(json::Value::number(number)); text != std::string(expected, end)) {
            FAIL(text << " should be " << std::string(expected, end));
        }
    }
}

TEST_CASE("a byte is escaped, or not, wherever it stands in a string") {
    for (int byte = 0; byte < 128; ++byte) {
        const std::string alone = json::to_text(json::Value::string(std::string(1, static_cast<char>(byte))));
        REQUIRE((alone.size() > 3) == (byte < 0x20 || byte == '"' || byte == '\\'));
        REQUIRE(Json::parse(alone).as_string() == std::string(1, static_cast<char>(byte)));
        for (std::size_t place = 0; place < 20 * 20; ++place) {
            const std::string before(place / 20, 'a');
            const std::string after = std::string(place % 20, 'z') + (place % 3 == 0 ? "é" : "");
            const std::string text = json::to_text(json::Value::string(before + static_cast<char>(byte) + after));
            if (text != '"' + before + alone.substr(1, alone.size() - 2) + after + '"') FAIL(text);
        }
    }
}

TEST_CASE("every member is found, in an object of any size") {
    for (const std::size_t count : {0, 1, 2, 3, 4, 5, 9, 700}) {
        json::Builder builder;
        builder.begin_object();
        for (std::size_t i = 0; i < count; ++i) builder.add(std::to_string(i), json::Value::null());
        const json::Value object = builder.end().value();
        for (std::size_t i = 0; i < 1000; ++i) REQUIRE(object.member(std::to_string(i)).is_null() == (i < count));
    }
}

TEST_CASE("a repeated name keeps its first place and its last value") {
    CHECK(Json::parse(R"({"a":1,"b":{"x":1,"x":2},"a":3})").text() == R"({"a":3,"b":{"x":2}})");
    std::vector<std::pair<std::string, Json>> members;
    for (int i = 0; i < 2000; ++i) members.emplace_back("p" + std::to_string(i % 1000), i);
    const Json object = Json::object(members);
    CHECK(view(object).size() == 1000);
    for (int i = 0; i < 1000; ++i) REQUIRE(object["p" + std::to_string(i)] == i + 1000);
}

TEST_CASE("undefined entries are left out") {
    CHECK(Json::object({{"a", Json()}, {"b", 1}, {"c", Json()}}).text() == R"({"b":1})");
    CHECK(Json::array({Json(), 1, Json()}).text() == "[1]");
}

TEST_CASE("bad text is refused by cause") {
    CHECK(Json::parse(nested(max_nesting)).is_defined());
    CHECK(mentions(error_of([] { Json::parse(nested(max_nesting + 1)); }), "nested more than 128"));
    CHECK(mentions(error_of([] { Json::parse("\"\xE9\""); }), "not UTF-8"));
    CHECK(mentions(error_of([] { Json::parse("{\"a\":1,}"); }), "comma"));
    CHECK(mentions(error_of([] { Json("\xFF"); }), "not UTF-8"));
    CHECK(mentions(error_of([] { Json(1).as_string(); }), "expected a JSON string, found 1"));
}

TEST_CASE("order, equality and sort keys agree") {
    std::vector<Json> ascending =
        Json::parse(R"([null, false, true, -1e300, -1, 0, 0.5, 1, 9007199254740992, "", "\u0000",
        "A", "a", "a\u0000", "ab", "é", [], [null], [1], [1, 2], [2], {}, {"a": 1}, {"b": 0, "a": 1}, {"a": 2}])")
            .elements();
    ascending.insert(ascending.begin(), Json());
    for (std::size_t i = 0; i < ascending.size(); ++i) {
        for (std::size_t j = 0; j < ascending.size(); ++j) {
            CAPTURE(ascending[i], ascending[j]);
            REQUIRE((compare(view(ascending[i]), view(ascending[j])) == (i <=> j)));
            REQUIRE(((sort_key(ascending[i]) <=> sort_key(ascending[j])) == (i <=> j)));
            REQUIRE((ascending[i] == ascending[j]) == (i == j));
        }
    }
    const Json left = Json::parse(R"({"a": 1, "b": [-0.0]})");
    const Json right = Json::parse(R"({"b": [0], "a": 1.0})");
    CHECK(left == right);
    CHECK(sort_key(left) == sort_key(right));
}

TEST_CASE("damaged bytes are either refused or safe to read") {
    const Json original = Json::parse(R"({"id":"1","tags":["a",2.5,{"k":null}],"n":-70000})");
    std::mt19937 random(1);
    int refused = 0;
    for (int round = 0; round < 5000; ++round) {
        std::string bytes = Encoding::of(original);
        bytes[random() % bytes.size()] = static_cast<char>(random());
        if (is_well_formed(bytes)) {
            REQUIRE(is_utf8(to_text(Value::decode(bytes))));
        } else {
            ++refused;
        }
    }
    CHECK(refused > 2500);
}

TEST_CASE("an arena reuses memory and holds its limit") {
    Arena arena(10000);
    const Value kept = arena.string("kept");
    const Arena::Mark mark = arena.mark();
    for (int round = 0; round < 100; ++round) {
        arena.string(std::string(5000, 'x'));
        arena.rewind(mark);
    }
    CHECK(kept.as_string() == "kept");
    CHECK(mentions(error_of([&] { arena.allocate(10001); }), "memory budget"));
}

TEST_CASE("a query error shows line, column and caret") {
    const Error error = Error::in_query("SELECT 'é',\r\n 'é', oops FROM c", {21, 25}, "SC2001", "no such alias", "try");
    CHECK(std::string(error.what()) ==
          "line 2, column 7: no such alias (SC2001)\n   'é', oops FROM c\n        ^^^^\nhint: try");
}

}  // namespace
}  // namespace orrery::json
