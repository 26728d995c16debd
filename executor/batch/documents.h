#pragma once

#include <optional>
#include <span>

#include "core/json/vectors/vector.h"

namespace orrery::functions {
enum class Language : std::uint8_t;
}

namespace orrery::store::search {
class TextIndex;
class VectorIndex;
}  // namespace orrery::store::search

namespace orrery::executor {

using json::Index;
using json::Selection;
using json::Vector;

using Path = std::span<const json::PropertyName>;

class Documents;

/// A list vector. The elements of row i are the entries of `elements` from `begins[i]` up to `ends[i]`. A value that is
/// no array has none.
struct ListVector {
    /// Whether each row's elements follow those of the row before it.
    bool is_contiguous() const { return ends == begins + 1; }

    Documents* elements;
    const Index* begins;
    const Index* ends;
};

/// Numbered JSON values, called entries, that are read a path at a time and only when asked for. This is all that the
/// operators know of where a batch came from. Results borrow from `arena` and from the source.
class Documents {
public:
    /// The value at `path` in each of `entries`. Those of items never descend, but those of elements may.
    virtual Vector read(Path path, Selection entries, json::Need need, json::Arena& arena) = 0;

    /// The arrays at `path`, if their elements can be reached without reading them whole.
    virtual std::optional<ListVector> read_lists(Path /*path*/, Selection /*entries*/, json::Arena& /*arena*/) {
        return std::nullopt;
    }

    /// False only if no entry has a value at `path` from `least` to `greatest`, in the order of all values. An object
    /// as the greatest sets no bound.
    virtual bool may_hold(Path /*path*/, json::Value /*least*/, json::Value /*greatest*/) { return true; }

    /// The search indexes of the values at `path`, whose entries are these. Null where there is none.
    virtual store::search::TextIndex* text_index(Path /*path*/, functions::Language /*language*/) { return nullptr; }
    virtual store::search::VectorIndex* vector_index(Path /*path*/) { return nullptr; }

protected:
    ~Documents() = default;
};

/// Where the values of a term are, with an entry for each row of a batch. Entries may repeat and descend.
struct Place {
    Documents* documents;
    Path path;
    Selection entries;
};

/// Documents that are items.
class Items : public Documents {
public:
    /// Strings that sort in the order in which the source gives its items.
    virtual Vector keys(Selection entries, json::Arena& arena) = 0;
    /// For each item an integer that no other has, and that it keeps from one run to the next.
    virtual Vector numbers(Selection entries, json::Arena& arena) = 0;

protected:
    ~Items() = default;
};

}  // namespace orrery::executor
