#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/functions/call_context.h"
#include "core/functions/memo.h"
#include "core/functions/search/language.h"
#include "core/json/arena.h"

struct sb_stemmer;

namespace orrery::functions {

struct Word {
    std::string_view written;  ///< With its case folded.
    std::string_view stem;
};

/// Each stem with a space on either side, so that looking for a phrase is one substring search, in linear time.
std::string spell_stems(const std::vector<Word>& words);

std::vector<std::string> stems_of(const std::vector<Word>& words);

/// Reduces text to the words that full-text search compares. For one thread.
class TextAnalyser {
public:
    explicit TextAnalyser(Language language);

    /// The context's analyser for the language.
    static TextAnalyser& of(Language language, CallContext& context);

    /// The words of `text` in order, without stop words, which only English has. Their characters are in `arena`.
    std::vector<Word> analyse(std::string_view text, json::Arena& arena);

    /// Calls `visit(word)` for each word of `text`, with its case folded and its characters in `arena`. A word is a run
    /// of letters and digits. In English it includes the apostrophes inside it.
    template <typename Visit>
    void for_each_word(std::string_view text, json::Arena& arena, const Visit& visit) const {
        std::string_view rest = fold(text, arena);
        for (std::string_view word; !(word = take_word(rest)).empty();) visit(word);
    }

    /// Takes such a word. The result is borrowed until the next call, and is empty for a stop word.
    std::string_view stem_of(std::string_view word);

private:
    static std::string_view fold(std::string_view text, json::Arena& arena);
    /// Removes the next word and what precedes it from `text`. Empty if no word is left.
    std::string_view take_word(std::string_view& text) const;

    Language language_;
    std::unique_ptr<sb_stemmer, void (*)(sb_stemmer*)> stemmer_;
    Memo<std::string, 1 << 15> stems_;
};

/// Differs between languages, and between the releases of Unicode and of the stemmers that are known to analyse text
/// differently. Stems that were stored under another fingerprint must not be searched.
std::uint64_t analyser_fingerprint(Language language);

}  // namespace orrery::functions
