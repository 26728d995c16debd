#pragma once

#include <memory>
#include <span>
#include <string>

#include "core/functions/search/language.h"
#include "core/json/value.h"

namespace orrery::store::search {

/// Writes full-text indexes, for one thread. It gets quicker with use, but the same arguments always give the same
/// bytes.
class TextWriter {
public:
    TextWriter();
    TextWriter(const TextWriter&) = delete;
    TextWriter& operator=(const TextWriter&) = delete;
    ~TextWriter();

    std::string write(std::span<const json::Value> entries, functions::Language language);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace orrery::store::search
