#pragma once

#include <memory>
#include <vector>

#include "executor/expression/evaluator.h"
#include "executor/operators/key_cell.h"

namespace orrery::executor {

/// The vectors that a grouping takes from one batch.
struct GroupInput {
    /// It leaves the first `keys_supplied` keys for the caller to fill in.
    static GroupInput evaluate(const planner::Grouping& grouping, Batch& batch, Evaluator& evaluator,
                               std::size_t keys_supplied = 0);

    std::span<Vector> keys;
    std::span<Vector> arguments;
    Vector positions{};
};

/// A hash table of groups, which are numbered from 0, with the state of each aggregate.
///
/// Of keys that are equal but written differently, a group keeps the least by `json::compare_spelling`, and -0 becomes
/// 0. So no key depends on the order in which its rows came. `scratch` holds what is needed only during a call.
class GroupTable {
public:
    GroupTable(std::size_t key_count, std::span<const planner::Grouping::Aggregate> aggregates);

    std::size_t size() const { return size_; }
    std::size_t memory() const;
    /// Forgets the groups, and keeps the memory.
    void clear();

    /// Without keys, the caller numbers the groups itself, and this sets their count.
    void set_size(std::size_t count);

    /// The group of each of `size` rows, which is added if it is new. If a key is flat, new groups are numbered in the
    /// order of their first rows.
    const Index* find_groups(std::span<const Vector> keys, std::size_t size, json::Arena& scratch);
    /// Adds the arguments of `size` rows to their groups, or to group 0 if `groups` is null.
    void accumulate(const Index* groups, const GroupInput& input, std::size_t size, json::Arena& scratch);

    /// Adds some groups of `other`, which has the same shape and must outlive them, since their keys are not copied.
    void merge(const GroupTable& other, Selection theirs, json::Arena& scratch);
    /// Some bits of a group's hash that are no part of its place in a table.
    std::uint32_t partition_bits(Index group) const { return hashes_[group]; }

    /// Appends the sort key of a group's key to `key`, and the whole group to `saved`.
    void save(Index group, std::string& key, std::string& saved) const;
    void merge_saved(std::string_view saved, json::Arena& scratch);

    /// Both borrow from the table and from `arena`.
    Vector key(std::size_t column, Selection groups, json::Arena& arena) const;
    Vector result(std::size_t aggregate, Selection groups, json::Arena& arena) const {
        return accumulators_[aggregate]->results(groups, arena);
    }

private:
    const Index* find_by_hash(std::span<const Vector> keys, std::size_t size, json::Arena& scratch);
    const Index* find_by_codes(std::span<const Vector> keys, std::size_t combinations, std::size_t size,
                               json::Arena& scratch);
    const Index* find_integers(const Vector& key, std::size_t size, json::Arena& scratch);
    /// `cells` has the keys one after another.
    const Index* probe(const KeyCell* cells, const std::uint32_t* hashes, std::size_t size, bool copies_keys,
                       json::Arena& scratch);
    template <std::size_t fixed_key_count>
    void probe_rows(const KeyCell* cells, const std::uint32_t* hashes, std::size_t size, bool copies_keys,
                    Index* groups);
    bool adopt_if_equal(Index group, const KeyCell* key);
    [[gnu::always_inline]] inline void prefetch_text(std::uint64_t slot, std::uint32_t hash) const;
    std::uint64_t add_group(const KeyCell* key, std::uint32_t hash, bool copies_keys);
    void reserve_slots(std::size_t group_count);

    std::size_t key_count_;
    std::size_t size_ = 0;
    /// Open addressing. A slot has a hash in its high half and a group plus one in its low half, or is 0. Its place
    /// comes from the hash's high bits, so that growing the table moves the slots in order. A further bit marks
    /// a key that is one small integer, which its hash alone identifies.
    support::LargeVector<std::uint64_t> slots_;
    int shift_ = 0;
    support::LargeVector<KeyCell> cells_;
    support::LargeVector<std::uint32_t> hashes_;
    json::Arena borrowed_{std::numeric_limits<std::size_t>::max()};
    std::vector<std::unique_ptr<functions::Accumulators>> accumulators_;
};

}  // namespace orrery::executor
