#include "core/functions/search/text_analyser.h"

#include <algorithm>
#include <array>
#include <bit>
#include <new>

#include <libstemmer.h>
#include <utf8proc.h>

#include "core/functions/unicode.h"
#include "core/support/hash.h"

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
constexpr std::size_t longest_stop_word = std::ranges::max(stop_words, {}, &string_view::size).size();

constexpr string_view curly_apostrophe = "’";

/// Words of the kinds whose stems have changed between releases of the stemmers.
constexpr string_view probe_text =
    "added emergency evening geologist interfered lateral organization paste pasted skis university "
    "schülerinnen ueber systeme ergebnisse sammeln anwendungs l'homme aiguë mauvaise hiboux "
    "divano informacao informação educacion revolucion";

constexpr bool is_folded_ascii_word_byte(char byte) {
    return (byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9');
}

/// The size of the first word of folded text, if it is short, is ASCII, and has a space after it. Otherwise 0. This
/// serves most words, and takes no branch that depends on their length.
std::size_t size_of_plain_word(string_view text) {
    using Block [[gnu::vector_size(16)]] = signed char;
    if (text.size() <= sizeof(Block)) return 0;
    const auto block = bytes::load<Block>(text.data());
    const auto others = std::bit_cast<std::array<std::uint64_t, 2>>(
        ~(((block >= 'a') & (block <= 'z')) | ((block >= '0') & (block <= '9'))));
    const int bits = std::countr_zero(others[0]) + (others[0] == 0 ? std::countr_zero(others[1]) : 0);
    const auto size = static_cast<std::size_t>(bits) / 8;
    return text[size] == ' ' ? size : 0;
}

/// Removes the first character of folded text, and says whether it is part of a word.
bool take_word_character(string_view& text) {
    if (static_cast<unsigned char>(text.front()) >= 0x80) return is_word_character(take_first(text));
    return is_folded_ascii_word_byte(bytes::take<char>(text));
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

std::vector<std::string> stems_of(const std::vector<Word>& words) {
    std::vector<std::string> stems;
    stems.reserve(words.size());
    for (const Word& word : words) stems.emplace_back(word.stem);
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
    for_each_word(text, arena, [&](string_view word) {
        const std::string& stem = stems_.get(word, [&] { return std::string(stem_of(word)); });
        if (!stem.empty()) words.push_back({word, arena.string(stem).as_string()});
    });
    return words;
}

string_view TextAnalyser::fold(string_view text, json::Arena& arena) {
    return to_case(text, Case::Folded, arena);
}

string_view TextAnalyser::take_word(string_view& text) const {
    if (const std::size_t size = size_of_plain_word(text); size > 0) {
        const string_view word = text.substr(0, size);
        text.remove_prefix(size + 1);
        return word;
    }
    for (string_view rest = text; !rest.empty() && !take_word_character(rest);) text = rest;
    std::size_t size = 0;
    while (true) {
        while (size < text.size() && is_folded_ascii_word_byte(text[size])) ++size;
        string_view rest = text.substr(size);
        if (language_ == Language::English && (rest.starts_with('\'') || rest.starts_with(curly_apostrophe)))
            take_first(rest);
        if (rest.empty() || !take_word_character(rest)) break;
        size = text.size() - rest.size();
    }
    const string_view word = text.substr(0, size);
    text.remove_prefix(size);
    return word;
}

string_view TextAnalyser::stem_of(string_view word) {
    if (language_ == Language::English && word.size() <= longest_stop_word &&
        std::ranges::binary_search(stop_words, word))
        return {};
    const std::string plain = with_plain_apostrophes(word);
    const sb_symbol* stem = sb_stemmer_stem(stemmer_.get(), reinterpret_cast<const sb_symbol*>(plain.data()),
                                            static_cast<int>(plain.size()));
    if (stem == nullptr) throw std::bad_alloc();
    return {reinterpret_cast<const char*>(stem), static_cast<std::size_t>(sb_stemmer_length(stemmer_.get()))};
}

std::uint64_t analyser_fingerprint(Language language) {
    static const auto fingerprints = [] {
        std::array<std::uint64_t, language_count> all{};
        json::Arena arena;
        for (std::size_t i = 0; i < language_count; ++i) {
            const std::string stems = spell_stems(TextAnalyser(static_cast<Language>(i)).analyse(probe_text, arena));
            all[i] = support::quick_hash(stems + utf8proc_unicode_version(), i);
        }
        return all;
    }();
    return fingerprints[static_cast<std::size_t>(language)];
}

}  // namespace orrery::functions
