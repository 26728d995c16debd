#include "store/search/declared_index.h"

#include <vector>

#include "core/functions/search/text_analyser.h"
#include "core/support/hash.h"
#include "store/search/vector_writer.h"

namespace orrery::store::search {
namespace {

using json::Value;

/// A change to the bytes of either kind of index needs a new number here.
constexpr std::uint64_t search_format = 1;

/// The values at `path`, in the order of the entries of its column.
std::vector<Value> entries_at(std::string_view path, std::span<const Value> items) {
    std::vector<Value> entries(items.begin(), items.end());
    for (const std::optional<std::string_view> name : indexing::split_steps(path)) {
        std::vector<Value> below;
        for (const Value entry : entries) {
            if (name) {
                below.push_back(entry.member(*name));
            } else {
                for (const Value element : entry.elements()) below.push_back(element);
            }
        }
        entries = std::move(below);
        // No item is deep enough for the rest of a long path to matter.
        if (std::ranges::none_of(entries, &Value::is_defined)) break;
    }
    return entries;
}

}  // namespace

std::uint64_t text_index_identity(const indexing::ColumnPath& path, functions::Language language) {
    return support::quick_hash(path.text(), functions::analyser_fingerprint(language) + search_format);
}

std::uint64_t vector_index_identity(const indexing::ColumnPath& path) {
    return support::quick_hash(path.text(), search_format);
}

DeclaredIndex::DeclaredIndex(indexing::SearchIndex declared)
    : declared_(std::move(declared)),
      language_(functions::find_language(declared_.language).value_or(functions::Language::English)),
      identity_(declared_.kind == indexing::SearchIndex::Kind::FullText ? text_index_identity(declared_.path, language_)
                                                                        : vector_index_identity(declared_.path)) {}

std::string DeclaredIndex::write(std::span<const Value> items, TextWriter& texts) const {
    const std::vector<Value> entries = entries_at(declared_.path_text, items);
    return declared_.kind == indexing::SearchIndex::Kind::FullText ? texts.write(entries, language_)
                                                                   : write_vector_index(entries, declared_.dimensions);
}

}  // namespace orrery::store::search
