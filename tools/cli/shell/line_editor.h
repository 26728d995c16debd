#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "tools/cli/shell/completion.h"

struct editline;
struct history;

namespace orrery::cli {

/// Reads lines from a terminal, with editing keys, completion on Tab, and a history that is kept in a file.
class LineEditor {
public:
    /// A completer is given the line up to the cursor.
    using Completer = std::function<Completions(std::string_view line)>;

    enum class Outcome : std::uint8_t { Line, Interrupted, End };

    LineEditor(std::string history_file, Completer completer);
    LineEditor(const LineEditor&) = delete;
    LineEditor& operator=(const LineEditor&) = delete;

    /// Shows `prompt` and reads one line into `line`, including its line break.
    Outcome read(std::string prompt, std::string& line);
    void remember(const std::string& entry);

private:
    static LineEditor& of(editline* editor);
    unsigned char complete();

    std::string history_file_;
    Completer completer_;
    std::string prompt_;
    std::unique_ptr<struct history, void (*)(struct history*)> history_;
    std::unique_ptr<editline, void (*)(editline*)> editor_;
};

}  // namespace orrery::cli
