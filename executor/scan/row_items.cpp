#include "executor/scan/row_items.h"

#include "core/json/builder.h"
#include "store/format/system_properties.h"

namespace orrery::executor {
namespace {

bool may_be_system_property(Path path) {
    return path.empty() || path.front().text.starts_with('_');
}

}  // namespace

json::Value read_stored(const store::ContainerDescription& container, store::StoredItem item, Path path,
                        json::Arena& arena) {
    if (path.empty()) {
        thread_local json::Builder builder;
        builder.clear();
        return arena.copy(store::begin_whole_item(container, item, builder).end().value());
    }
    const auto property = may_be_system_property(path) ? find_system_property(path.front().text) : std::nullopt;
    if (!property) return item.body().at_path(path);
    store::SystemText room;
    return path.size() == 1 ? arena.copy(store::system_property(*property, container, item, room)) : json::Value();
}

void RowItems::begin(std::size_t most, json::Arena& arena) {
    capacity_ = std::min(most, max_capacity);
    rows_ = arena.allocate_array<StoreEntry>(capacity_);
    size_ = bytes_ = 0;
}

void RowItems::add(std::string_view key, std::string_view row, json::Arena& arena) {
    char* copy = arena.allocate(key.size() + row.size());
    bytes::copy(row, bytes::copy(key, copy));
    rows_[size_++] = {{copy, key.size()}, {copy + key.size(), row.size()}};
    bytes_ += row.size();
}

Vector RowItems::read(Path path, Selection entries, json::Need need, json::Arena& arena) {
    if (path.empty() && need != json::Need::All) return Vector::constant(json::Value::empty(json::Tag::Object));
    json::Value* out = arena.allocate_array<json::Value>(entries.size());
    const bool is_in_body = !may_be_system_property(path);
    entries.for_each([&](std::size_t i, std::size_t entry) {
        const store::StoredItem item(rows_[entry].value);
        out[i] = is_in_body ? item.body().at_path(path) : read_stored(container_, item, path, arena);
    });
    return Vector::of(out);
}

Vector RowItems::keys(Selection entries, json::Arena& arena) {
    json::Value* out = arena.allocate_array<json::Value>(entries.size());
    entries.for_each([&](std::size_t i, std::size_t entry) { out[i] = json::Value::string(rows_[entry].key); });
    return Vector::of(out);
}

Vector RowItems::numbers(Selection entries, json::Arena& arena) {
    json::Value* out = arena.allocate_array<json::Value>(entries.size());
    entries.for_each([&](std::size_t i, std::size_t entry) {
        out[i] = json::Value::integer(static_cast<std::int64_t>(store::StoredItem(rows_[entry].value).rid_number()));
    });
    return Vector::of(out);
}

}  // namespace orrery::executor
