#pragma once

#include "executor/batch/documents.h"
#include "store/format/container_description.h"
#include "store/format/stored_item.h"

namespace orrery::executor {

/// The value at `path` in a stored item with its system properties. It borrows from the item or from `arena`.
json::Value read_stored(const store::ContainerDescription& container, store::StoredItem item, Path path,
                        json::Arena& arena);

/// Items that are rows of the store, collected for one batch at a time.
class RowItems final : public Items {
public:
    explicit RowItems(const store::ContainerDescription& container) : container_(container) {}

    /// Begins a batch of at most `most` rows.
    void begin(std::size_t most, json::Arena& arena);
    bool is_full() const { return size_ == capacity_ || bytes_ >= max_bytes; }
    /// Copies the row into the arena, since a cursor's entry does not last.
    void add(std::string_view key, std::string_view row, json::Arena& arena);
    std::size_t size() const { return size_; }

    Vector read(Path path, Selection entries, json::Need need, json::Arena& arena) override;
    Vector keys(Selection entries, json::Arena& arena) override;
    Vector numbers(Selection entries, json::Arena& arena) override;

private:
    /// Each path that is read visits every row again, so a batch should fit the processor's cache.
    static constexpr std::size_t max_bytes = std::size_t{128} << 10;
    static constexpr std::size_t max_capacity = 1024;

    const store::ContainerDescription& container_;
    StoreEntry* rows_ = nullptr;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
    std::size_t bytes_ = 0;
};

}  // namespace orrery::executor
