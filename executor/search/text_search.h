#pragma once

#include "core/functions/search/text_call.h"
#include "executor/search/indexed_call.h"

namespace orrery::executor {

/// Answers `call` from the index of `text`. It gives null if a phrase is too long for that.
std::unique_ptr<IndexedCall> make_text_search(const planner::Term& text, functions::TextCall call);

/// Adds the texts at `place` to `statistics`, if their index can tell of `terms`. Otherwise it returns false.
bool add_from_index(const Place& place, const functions::SearchTerms& terms, functions::CorpusStatistics& statistics,
                    Workspace& workspace);

}  // namespace orrery::executor
