#include "executor/key_index.h"

#include <limits>

#include <boost/unordered/unordered_flat_map.hpp>

#include "core/json/arena.h"
#include "core/support/hash.h"

namespace orrery::executor {
namespace {

/// A key's place in the table and in the list, both of which keep room to grow.
constexpr std::size_t bytes_per_key = 72;

struct KeyHash {
    using is_avalanching = void;
    std::size_t operator()(std::string_view key) const { return support::quick_hash(key); }
};

}  // namespace

struct KeyIndex::Table {
    json::Arena bytes{std::numeric_limits<std::size_t>::max()};
    boost::unordered_flat_map<std::string_view, std::size_t, KeyHash> numbers;
};

KeyIndex::KeyIndex(support::MemoryClaim& claim) : claim_(claim) {}

KeyIndex::~KeyIndex() = default;

std::pair<std::size_t, bool> KeyIndex::insert(std::string_view key) {
    if (!table_) table_ = std::make_unique<Table>();
    if (const auto known = table_->numbers.find(key); known != table_->numbers.end()) return {known->second, false};

    claim_.grow(key.size() + bytes_per_key);
    char* copy = table_->bytes.allocate(key.size());
    keys_.emplace_back(copy, key.copy(copy, key.size()));
    table_->numbers.emplace(keys_.back(), keys_.size() - 1);
    return {keys_.size() - 1, true};
}

}  // namespace orrery::executor
