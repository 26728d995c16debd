#pragma once

#include <optional>
#include <vector>

#include "core/functions/search/ranking.h"

namespace orrery::functions {

/// What a call of a full-text function asks about a text, in the terms of an index.
struct TextCall {
    enum class Kind : std::uint8_t {
        WordCount,    ///< The number of its words, which is 0 for anything but a string.
        Score,        ///< Its score by `bm25`, which is 0 for anything but a string.
        ContainsAll,  ///< Whether it has every phrase, which is undefined for anything but a string.
        ContainsAny,  ///< The same for some phrase.
    };

    Kind kind;
    Language language;
    std::vector<Phrase> phrases{};  ///< An empty one occurs nowhere.
    Bm25 bm25{};                    ///< Its terms are the phrases.
};

/// Describes a call of a function that means TextSearch, whose arguments after the text are `terms`. It gives nothing
/// if an argument does not fit, or if a term allows edits.
std::optional<TextCall> describe_text_call(const Function& search, Arguments terms, CallContext& context);

}  // namespace orrery::functions
