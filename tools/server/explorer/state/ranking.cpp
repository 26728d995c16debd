#include "tools/server/explorer/state/ranking.h"

#include <algorithm>

namespace orrery::explorer {
namespace {

bool ranks_before(const Group& left, const Group& right) {
    return left.bytes != right.bytes ? left.bytes > right.bytes : left.effective_key < right.effective_key;
}

}  // namespace

void Ranking::add(const Group& group) {
    if (count_ > 0 && group.effective_key == last_.effective_key) {
        last_.items += group.items;
        last_.bytes += group.bytes;
        return;
    }
    if (count_ == 1) first_ = last_;
    if (count_ > 1) rank(last_);
    last_ = group;
    ++count_;
}

void Ranking::add(const Ranking& next) {
    if (next.count_ == 0) return;
    if (next.count_ > 1) add(next.first_);
    for (const Group& group : next.between_) rank(group);
    add(next.last_);
    count_ += next.count_ - std::min<std::uint64_t>(next.count_, 2);
}

std::vector<Group> Ranking::largest() const {
    std::vector<Group> groups = between_;
    if (count_ > 0) groups.push_back(last_);
    if (count_ > 1) groups.push_back(first_);
    std::ranges::sort(groups, ranks_before);
    groups.resize(std::min(groups.size(), limit_));
    return groups;
}

void Ranking::rank(const Group& group) {
    if (between_.size() < limit_) {
        between_.push_back(group);
    } else if (ranks_before(group, between_.front())) {
        std::ranges::pop_heap(between_, ranks_before);
        between_.back() = group;
    } else {
        return;
    }
    std::ranges::push_heap(between_, ranks_before);
}

}  // namespace orrery::explorer
