#include "core/functions/search/text_analyser.h"

#include <algorithm>
#include <new>

#include <libstemmer.h>

#include "core/functions/unicode.h"

namespace orrery::functions {
namespace {

using std::string_view;

constexpr const char* stemmer_names[language_count] = {"english", "french",     "german",
                                                       "italian", "portuguese", "spanish"};

constexpr string_view stop_words[] = {
    "a",    "an",    "and",  "are",   "as",    "at",   "be",   "been",  "but", "by",  "for",  "from", "had",  "has",
    "have", "if",    "in",   "into",  "is",    "it",   "its",  "no",    "not", "of",  "on",   "or",   "than", "that",
    "the",  "their", "then", "there", "these", "they", "this", "those", "to",  "was", "were", "will", "with"};
static_assert(std::is_sorted(std::begin(stop_words), std::end(stop_words)));

constexpr string_view curly_apostrophe = "’";

/// Removes the next word and what precedes it from `text`. Empty if no word is left.
string_view take_word(string_view& text, bool joins_at_apostrophes) {
    for (string_view rest = text; !rest.empty() && !is_word_character(take_first(rest));) text = rest;
    std::size_t size = 0;
    for (string_view rest = text; !rest.empty();) {
        char32_t character = take_first(rest);
        if (joins_at_apostrophes && (character == U'\'' || character == U'’') && !rest.empty())
            character = take_first(rest);
        if (!is_word_character(character)) break;
        size = text.size() - rest.size();
    }
    const string_view word = text.substr(0, size);
    text.remove_prefix(size);
    return word;
}

std::string with_plain_apostrophes(string_view word) {
    std::string plain;
    for (std::size_t at = 0; (at = word.find(curly_apostrophe)) != string_view::npos;) {
        plain.append(word.substr(0, at)).append(1, '\'');
        word.remove_prefix(at + curly_apostrophe.size());
    }
    return plain.append(word);
}

}  // namespace

std::string spell_stems(const std::vector<Word>& words) {
    std::string stems = " ";
    for (const Word& word : words) stems.append(word.stem).push_back(' ');
    return stems;
}

TextAnalyser::TextAnalyser(Language language)
    : language_(language),
      stemmer_(sb_stemmer_new(stemmer_names[static_cast<std::size_t>(language)], "UTF_8"), sb_stemmer_delete) {
    if (!stemmer_) throw std::bad_alloc();
}

TextAnalyser& TextAnalyser::of(Language language, CallContext& context) {
    auto& analyser =
        context.cache<std::array<std::optional<TextAnalyser>, language_count>>()[static_cast<std::size_t>(language)];
    return analyser ? *analyser : analyser.emplace(language);
}

std::vector<Word> TextAnalyser::analyse(string_view text, json::Arena& arena) {
    std::vector<Word> words;
    string_view rest = to_case(text, Case::Folded, arena);
    const bool is_english = language_ == Language::English;
    for (string_view word; !(word = take_word(rest, is_english)).empty();) {
        const std::string& stem = stems_.get(word, [&] { return stem_of(word); });
        if (!stem.empty()) words.push_back({word, arena.string(stem).as_string()});
    }
    return words;
}

std::string TextAnalyser::stem_of(string_view word) {
    if (language_ == Language::English && std::ranges::binary_search(stop_words, word)) return {};
    const std::string plain = with_plain_apostrophes(word);
    const sb_symbol* stem = sb_stemmer_stem(stemmer_.get(), reinterpret_cast<const sb_symbol*>(plain.data()),
                                            static_cast<int>(plain.size()));
    if (stem == nullptr) throw std::bad_alloc();
    return {stem, stem + sb_stemmer_length(stemmer_.get())};
}

}  // namespace orrery::functions
