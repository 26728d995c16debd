#pragma once

#include <limits>
#include <string_view>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "core/functions/search/text_analyser.h"
#include "core/json/vectors/selection.h"
#include "core/support/hash.h"

namespace orrery::store::search {

/// Numbers the stems of words in one language. Stemming is slow, so it remembers each spelling from tile to tile.
class Vocabulary {
public:
    static constexpr json::Index stop_word = std::numeric_limits<json::Index>::max();

    explicit Vocabulary(functions::Language language) : analyser_(language) {}

    /// Appends the number of the stem of each word of `text`, but for stop words.
    void add_words(std::string_view text, std::vector<json::Index>& numbers);

    std::string_view stem(json::Index number) const { return stems_[number]; }
    std::size_t stem_count() const { return stems_.size(); }
    /// Whether it takes so much memory that it should be replaced.
    bool is_full() const;

private:
    struct Hash {
        using is_avalanching = void;
        std::size_t operator()(std::string_view text) const { return support::quick_hash(text); }
    };
    using Numbers = boost::unordered_flat_map<std::string_view, json::Index, Hash>;

    /// A word of up to 16 bytes, padded with zeros. Finding one in a table follows no pointer.
    using ShortWord = std::pair<std::uint64_t, std::uint64_t>;
    struct ShortHash {
        std::size_t operator()(ShortWord word) const {
            return word.first ^ word.first >> 32 ^ word.second * 0x9E3779B97F4A7C15;
        }
    };

    json::Index number_of(std::string_view word);
    json::Index number_of_stem(std::string_view word);
    std::string_view keep(std::string_view text) { return characters_.string(text).as_string(); }

    functions::TextAnalyser analyser_;
    json::Arena folded_text_{std::numeric_limits<std::size_t>::max()};
    json::Arena characters_{std::numeric_limits<std::size_t>::max()};
    boost::unordered_flat_map<ShortWord, json::Index, ShortHash> short_words_;
    Numbers long_words_;
    Numbers by_stem_;
    std::vector<std::string_view> stems_;
};

}  // namespace orrery::store::search
