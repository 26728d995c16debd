#include "executor/sorter.h"

#include <algorithm>

namespace orrery::executor {
namespace {

constexpr std::size_t comparisons_per_check = 1 << 14;

}  // namespace

Sorter::Entry::Entry(std::string_view key, json::Value row) : key_size_(key.size()) {
    bytes_.reserve(key.size() + encoded_size(row));
    bytes_ = key;
    json::encode(row, bytes_);
}

Sorter::Sorter(Execution& execution, std::size_t limit, std::string_view floor, bool distinct)
    : execution_(execution), claim_(execution.memory, "sorting"), limit_(limit), floor_(floor) {
    if (distinct) distinct_.emplace(execution.memory);
}

void Sorter::add(std::string_view key, json::Value row) {
    add(Entry(key, row));
}

void Sorter::add(Entry entry) {
    claim_.grow(entry.footprint());
    const std::size_t place = distinct_ ? distinct_->insert(entry.row()).first : entries_.size();
    if (place < entries_.size()) {
        if (entry < entries_[place]) std::swap(entry, entries_[place]);
        claim_.shrink(entry.footprint());
    } else if (is_heap_) {
        std::pop_heap(entries_.begin(), entries_.end());
        claim_.shrink(entries_.back().footprint());
        entries_.back() = std::move(entry);
        std::push_heap(entries_.begin(), entries_.end());
    } else {
        entries_.push_back(std::move(entry));
        is_heap_ = !distinct_ && entries_.size() == limit_;
        if (is_heap_) std::make_heap(entries_.begin(), entries_.end());
    }
}

void Sorter::merge(Sorter& other) {
    other.claim_.release();
    for (Entry& entry : other.entries_) {
        if (wants(entry.key())) add(std::move(entry));
    }
}

const std::vector<Sorter::Entry>& Sorter::finish() {
    std::erase_if(entries_, [&](const Entry& entry) { return entry.key() <= floor_; });
    std::size_t comparisons = 0;
    std::sort(entries_.begin(), entries_.end(), [&](const Entry& left, const Entry& right) {
        if (++comparisons % comparisons_per_check == 0) execution_.check_interrupts();
        return left < right;
    });
    return entries_;
}

}  // namespace orrery::executor
