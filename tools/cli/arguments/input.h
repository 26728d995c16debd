#pragma once

// Reads the user's input: files, standard input, and JSON in arguments. "-" stands for standard input throughout.

#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include "orrery/bulk.h"
#include "orrery/json.h"

namespace orrery::cli {

/// Returns standard input. It can be read only once, so a second call throws UsageError.
std::istream& claim_standard_input();

/// What messages call the file.
std::string input_name(const std::string& path);

/// A file, or standard input. Throws std::system_error if it cannot be read.
class InputFile {
public:
    explicit InputFile(const std::string& path);
    std::istream& stream() { return stream_; }

private:
    std::ifstream file_;
    std::istream& stream_;
};

/// Reads a whole small file, such as a query or a definition, without its byte-order mark. Refuses one over 32 MB.
std::string read_text_file(const std::string& path);

/// Returns `argument` itself, or the text of standard input if it is "-".
std::string text_or_standard_input(const std::string& argument);

/// Like Json::parse, but an error names `origin`.
Json parse_json(std::string_view text, std::string_view origin);

std::vector<ImportSource> import_sources(const std::vector<std::string>& paths);

}  // namespace orrery::cli
