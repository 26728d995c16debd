#pragma once

#include <boost/container/small_vector.hpp>

#include "executor/batch/documents.h"
#include "planner/logical/term.h"

namespace orrery::executor {

/// An operator that makes rows gives at most this many at a time, so that their vectors stay in the cache.
inline constexpr std::size_t max_batch_rows = 4096;

/// The slot of the current item, whose documents are Items.
inline constexpr planner::Slot item_slot = static_cast<planner::Slot>(-1);

/// What a slot holds in each row of a batch: either values, or entries of documents that have not been read yet.
struct Variable {
    Vector values{};
    Documents* documents = nullptr;
    Selection entries{};
};

/// The rows that operators exchange.
///
/// A batch is either a source's, or is *derived* from a parent: it has some of the parent's rows, perhaps repeated, and
/// may bind further slots. A filter, an unnest, a branch of a conditional and a subquery all derive batches. Nothing is
/// copied until a slot is asked for, and then only for the derived rows.
class Batch {
public:
    /// A source's batch. `serial` differs from that of the source's batch before it.
    Batch(std::size_t size, std::uint64_t serial) : size_(size), serial_(serial) {}
    /// The parent must outlive it. `rows` never descend.
    Batch(const Batch& parent, Selection rows)
        : size_(rows.size()), serial_(parent.serial_), parent_(&parent), rows_(rows) {}
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;

    std::size_t size() const { return size_; }
    Selection all_rows() const { return Selection::range(0, size_); }
    std::uint64_t serial() const { return serial_; }

    void bind(planner::Slot slot, const Variable& variable) { variables_.push_back({slot, variable}); }
    /// The slot must be bound here or in an ancestor.
    Variable find(planner::Slot slot, json::Arena& arena);

    /// The row of `ancestor` that each row comes from; with null, that of the source's batch.
    Selection rows_in(const Batch* ancestor, json::Arena& arena) const;

    /// A batch remembers the first few paths that were read for it.
    const Vector* recall(const planner::Term& path) const;
    void remember(const planner::Term& path, const Vector& values);

    /// Before the arena is rewound, a batch that lives on has to forget what it has learnt since.
    std::size_t mark() const { return variables_.size(); }
    void rewind(std::size_t mark);

private:
    struct Binding {
        planner::Slot slot;
        Variable variable;
    };
    struct ReadPath {
        const planner::Term* path;
        Vector values;
    };
    static constexpr std::size_t max_remembered = 16;

    const Variable* find_here(planner::Slot slot) const;

    std::size_t size_;
    std::uint64_t serial_;
    const Batch* parent_ = nullptr;
    Selection rows_;
    boost::container::small_vector<Binding, 2> variables_;
    boost::container::small_vector<ReadPath, 4> paths_;
};

}  // namespace orrery::executor
