#pragma once

// Texts and vectors for tests of search, and containers that index them.

#include <fmt/format.h>

#include "executor/fixture.h"
#include "support/random_items.h"

namespace orrery::testing {

inline constexpr std::size_t dimensions = 12;

/// Few words are common, some share a stem, and some are stop words, not ASCII, or in another case.
inline std::string random_word(Dice& dice) {
    if (dice.one_in(5)) return fmt::format("w{}", dice.below(dice.one_in(2) ? 20 : 2000));
    if (dice.one_in(8)) return dice.pick({"the", "of", "Häuser", "haus", "CAFÉ", "dog's", "dog’s", "42", "ǅ", "l'eau"});
    return dice.pick({"red", "red", "Red", "kite", "kites", "bicycle", "bicycles", "run", "running", "sky", "dog"});
}

/// As JSON, which is also a literal of the query language.
inline std::string random_words(Dice& dice, std::size_t most) {
    std::string text;
    for (std::size_t count = dice.below(most + 1); count > 0; --count)
        text += random_word(dice) + dice.pick({" ", " ", " ", ", ", "-", " — "});
    return '"' + text + '"';
}

inline std::string random_text(Dice& dice) {
    if (dice.one_in(15)) return dice.pick({"null", "7", R"(["red"])", R"({"red":"red"})", "true"});
    return random_words(dice, dice.one_in(200) ? 900 : 9);
}

/// Mostly vectors that lie close together, with many ties. Some are of another length or type, or extreme.
inline std::string random_vector(Dice& dice) {
    if (dice.one_in(40)) return dice.pick({"null", "3", "[]", R"("abc")", "[1,2]", "{}"});
    const double scale =
        dice.one_in(60) ? std::stod(dice.pick({"0", "1e-300", "1e-16", "1e-9", "1e9", "1e16", "1e300"})) : 1;
    const std::size_t levels = dice.one_in(3) ? 2 : 1000;
    std::vector<std::string> elements(dimensions + (dice.one_in(50) ? 1 : 0));
    for (std::size_t i = 0; i < elements.size(); ++i) {
        const double step =
            i < 4 || levels > 2 ? static_cast<double>(dice.below(levels)) / static_cast<double>(levels) : 0;
        elements[i] = fmt::format("{}", scale * (step + (i % 3 == 0 ? 2 : -0.5)));
    }
    if (dice.one_in(50)) elements[5] = dice.pick({"null", R"("1")", "[1]", "9007199254740993", "-0.0"});
    return fmt::format("[{}]", fmt::join(elements, ","));
}

/// It indexes /text, /note/body in German, /parts/[]/text and /v. `extra` has further members of the indexing policy.
inline Json search_definition(std::string_view vector_index = "diskANN", std::string_view distance = "cosine",
                              std::string_view extra = "") {
    return Json::parse(fmt::format(R"({{
        "fullTextPolicy": {{"fullTextPaths": [{{"path": "/text"}}, {{"path": "/note/body", "language": "de-DE"}},
                                              {{"path": "/parts/[]/text"}}]}},
        "vectorEmbeddingPolicy": {{"vectorEmbeddings": [
            {{"path": "/v", "dataType": "float32", "dimensions": {}, "distanceFunction": "{}"}}]}},
        "indexingPolicy": {{
            "fullTextIndexes": [{{"path": "/text"}}, {{"path": "/note/body"}}, {{"path": "/parts/[]/text"}}],
            "vectorIndexes": [{{"path": "/v", "type": "{}"}}]{}}}}})",
                                   dimensions, distance, vector_index, extra));
}

/// With this, a query that does not use a search index has to fetch every item.
inline constexpr std::string_view without_columns =
    R"(, "includedPaths": [{"path": "/*"}],
       "excludedPaths": [{"path": "/text/?"}, {"path": "/v/*"}, {"path": "/note/*"}, {"path": "/parts/*"}])";

}  // namespace orrery::testing
