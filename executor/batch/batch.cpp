#include "executor/batch/batch.h"

#include <cassert>

namespace orrery::executor {

const Variable* Batch::find_here(planner::Slot slot) const {
    for (const Binding& binding : variables_) {
        if (binding.slot == slot) return &binding.variable;
    }
    return nullptr;
}

Variable Batch::find(planner::Slot slot, json::Arena& arena) {
    if (const Variable* own = find_here(slot)) return *own;

    Selection rows = rows_;
    const Variable* inherited = nullptr;
    for (const Batch* ancestor = parent_;; ancestor = ancestor->parent_) {
        assert(ancestor != nullptr);
        if ((inherited = ancestor->find_here(slot)) != nullptr) break;
        rows = ancestor->rows_.take(rows, arena);
    }
    bind(slot, inherited->documents != nullptr
                   ? Variable{.documents = inherited->documents, .entries = inherited->entries.take(rows, arena)}
                   : Variable{json::take(inherited->values, rows, arena)});
    return variables_.back().variable;
}

Selection Batch::rows_in(const Batch* ancestor, json::Arena& arena) const {
    Selection rows = all_rows();
    for (const Batch* batch = this; batch != ancestor && batch->parent_ != nullptr; batch = batch->parent_)
        rows = batch->rows_.take(rows, arena);
    return rows;
}

const Vector* Batch::recall(const planner::Term& path) const {
    for (const ReadPath& known : paths_) {
        if (known.path->index == path.index && planner::same_term(*known.path, path)) return &known.values;
    }
    return nullptr;
}

void Batch::remember(const planner::Term& path, const Vector& values) {
    if (paths_.size() < max_remembered) paths_.push_back({&path, values});
}

void Batch::rewind(std::size_t mark) {
    variables_.erase(variables_.begin() + static_cast<std::ptrdiff_t>(mark), variables_.end());
    paths_.clear();
}

}  // namespace orrery::executor
