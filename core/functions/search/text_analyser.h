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

/// Reduces text to the words that full-text search compares. For one thread.
class TextAnalyser {
public:
    explicit TextAnalyser(Language language);

    /// The context's analyser for the language.
    static TextAnalyser& of(Language language, CallContext& context);

    /// The words of `text` in order, without stop words, which only English has. Their characters are in `arena`.
    /// A word is a run of letters and digits. In English it includes the apostrophes inside it.
    std::vector<Word> analyse(std::string_view text, json::Arena& arena);

private:
    /// Empty for a stop word.
    std::string stem_of(std::string_view word);

    Language language_;
    std::unique_ptr<sb_stemmer, void (*)(sb_stemmer*)> stemmer_;
    Memo<std::string, 1 << 15> stems_;
};

}  // namespace orrery::functions
