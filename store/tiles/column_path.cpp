#include "store/tiles/column_path.h"

#include "core/json/text.h"
#include "core/support/hash.h"

namespace orrery::store::tiles {

// Steps are set apart by bytes that UTF-8 never uses.

const ColumnPath& ColumnPath::rid_number() {
    static const ColumnPath path = ColumnPath().step(
        "\xFD"
        "rid");
    return path;
}

const ColumnPath& ColumnPath::expiry() {
    static const ColumnPath path = ColumnPath().step(
        "\xFD"
        "expiry");
    return path;
}

const ColumnPath& ColumnPath::timestamp() {
    static const ColumnPath path = ColumnPath().member("_ts");
    return path;
}

ColumnPath ColumnPath::member(std::string_view name) const {
    return step(std::string("\xFF").append(name));
}

ColumnPath ColumnPath::elements() const {
    return step("\xFE");
}

ColumnPath ColumnPath::step(std::string_view text) const {
    ColumnPath path = *this;
    if (!text_.empty()) path.enclosing_hashes_.push_back(subtree_hash());
    path.text_ += text;
    path.hash_ = support::quick_hash(text, hash_);
    return path;
}

bool is_past_every_item(const ColumnPath& path) {
    return path.enclosing_hashes().size() > json::max_nesting;
}

}  // namespace orrery::store::tiles
