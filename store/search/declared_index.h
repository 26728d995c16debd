#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "core/functions/search/language.h"
#include "core/indexing/search_indexes.h"
#include "store/search/text_writer.h"

namespace orrery::store::search {

/// The *identity* by which a tile lists an index. It covers all that the answers depend on, so an index that was
/// written in another format, or with another release of the stemmers, is not found.
std::uint64_t text_index_identity(const indexing::ColumnPath& path, functions::Language language);
std::uint64_t vector_index_identity(const indexing::ColumnPath& path);

/// An index that a container's policy declares, ready to be written for any of its tiles.
class DeclaredIndex {
public:
    explicit DeclaredIndex(indexing::SearchIndex declared);

    std::uint64_t identity() const { return identity_; }
    /// Differs between indexes whose bytes would differ.
    std::uint64_t fingerprint() const { return identity_ + declared_.dimensions; }

    /// The bytes of the index for these items.
    std::string write(std::span<const json::Value> items, TextWriter& texts) const;

private:
    indexing::SearchIndex declared_;
    functions::Language language_;
    std::uint64_t identity_;
};

}  // namespace orrery::store::search
