#include "store/search/vocabulary.h"

#include "core/support/short_bytes.h"

namespace orrery::store::search {

[[gnu::always_inline]] inline json::Index Vocabulary::number_of(std::string_view word) {
    if (word.size() > sizeof(ShortWord)) [[unlikely]] {
        const auto known = long_words_.find(word);
        return known != long_words_.end() ? known->second : long_words_[keep(word)] = number_of_stem(word);
    }
    const ShortWord key{bytes::lead(word), word.size() > 8 ? bytes::lead(word.substr(8)) : 0};
    const auto known = short_words_.find(key);
    return known != short_words_.end() ? known->second : short_words_[key] = number_of_stem(word);
}

json::Index Vocabulary::number_of_stem(std::string_view word) {
    const std::string_view stem = analyser_.stem_of(word);
    if (stem.empty()) return stop_word;
    if (const auto known = by_stem_.find(stem); known != by_stem_.end()) return known->second;
    const auto number = static_cast<json::Index>(stems_.size());
    by_stem_.emplace(stems_.emplace_back(keep(stem)), number);
    return number;
}

void Vocabulary::add_words(std::string_view text, std::vector<json::Index>& numbers) {
    folded_text_.clear();
    analyser_.for_each_word(text, folded_text_, [&](std::string_view word) {
        if (const json::Index number = number_of(word); number != stop_word) numbers.push_back(number);
    });
}

bool Vocabulary::is_full() const {
    constexpr std::size_t max_spellings = std::size_t{1} << 18;
    constexpr std::size_t max_characters = std::size_t{8} << 20;
    return short_words_.size() + long_words_.size() > max_spellings || characters_.size() > max_characters;
}

}  // namespace orrery::store::search
