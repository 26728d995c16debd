#include "store/backends/folder/tree_reader.h"

#include <algorithm>
#include <bit>
#include <string>
#include <utility>

#include "core/support/cache_line.h"

namespace orrery::store::folder {
namespace {

std::string_view value_of(const Trees& trees, KeySpace space, const Entry& entry) {
    if (!entry.is_extent) [[likely]]
        return entry.value;
    std::string_view rest = entry.value;
    const std::string_view value = trees.long_value(bytes::take<Extent>(rest), !checks_its_own_values(space));
    return rest.empty() || bytes::take<std::uint64_t>(rest) == checksum_of_start(value) ? value : std::string_view("");
}

/// The processor's own prefetching stops at the end of a page. Leaves that were written together are neighbours, so
/// each entry prefetches the same offsets in the next page. Inlining is forced, because GCC would otherwise drop the
/// call as having no effect.
[[gnu::always_inline]] inline void prefetch_next_page(const Entry& entry) {
    const auto start = std::bit_cast<std::uintptr_t>(entry.key.data()) + page_size;
    for (std::size_t at = 0; at < entry.key.size() + entry.value.size(); at += support::cache_line)
        __builtin_prefetch(std::bit_cast<const char*>(start + at));
}

class Cursor final : public StoreCursor {
public:
    Cursor(const Trees& trees, KeySpace space, std::string_view begin, std::string_view end)
        : trees_(trees), space_(space), target_(begin), end_(end) {}

    bool next(StoreEntry& entry) override {
        if (state_ == State::Seeking) descend_to_target();
        while (state_ == State::InLeaf && path_[0].index == leaf_end_) enter_next_leaf();
        if (state_ == State::Done) return false;
        const Entry found = path_[0].node.entry(path_[0].index++);
        prefetch_next_page(found);
        entry = {found.key, value_of(trees_, space_, found)};
        return true;
    }

    void seek(std::string_view key) override {
        target_ = key;
        state_ = State::Seeking;
    }

private:
    enum class State : std::uint8_t { Seeking, InLeaf, Done };
    struct Step {
        Node node;
        std::size_t index;
    };

    void descend_to_target() {
        const PageRef root = trees_.root(space_);
        if (root.page == 0 || target_ >= end_) {
            state_ = State::Done;
            return;
        }
        // A seek mostly stays under the same branches, which need not be read and checked again.
        bool is_on_path = std::exchange(has_path_, false) && trees_.is_immutable();
        Node node = is_on_path ? path_[root_level_].node : trees_.node(root);
        root_level_ = node.level();
        for (std::size_t level = root_level_; level > 0; --level) {
            const std::size_t index = node.search(target_);
            is_on_path = is_on_path && index == path_[level].index;
            path_[level] = {node, index};
            node = is_on_path ? path_[level - 1].node : trees_.node(node.child(index));
        }
        enter_leaf(node, node.search(target_));
    }

    void enter_next_leaf() {
        std::size_t level = 1;
        while (level <= root_level_ && path_[level].index + 1 == path_[level].node.count()) ++level;
        if (leaf_end_ < path_[0].node.count() || level > root_level_ ||
            path_[level].node.key(path_[level].index + 1) >= end_) {
            state_ = State::Done;
            return;
        }
        Node node = trees_.node(path_[level].node.child(path_[level].index + 1));
        has_path_ = false;
        ++path_[level].index;
        for (; !node.is_leaf(); node = trees_.node(node.child(0))) path_[node.level()] = {node, 0};
        enter_leaf(node, 0);
    }

    void enter_leaf(Node leaf, std::size_t index) {
        path_[0] = {leaf, index};
        leaf_end_ = leaf.count();
        if (leaf_end_ > 0 && leaf.key(leaf_end_ - 1) >= end_) leaf_end_ = leaf.search(end_);
        state_ = State::InLeaf;
        has_path_ = true;
    }

    const Trees& trees_;
    const KeySpace space_;
    State state_ = State::Seeking;
    std::string target_;
    const std::string end_;
    bool has_path_ = false;
    std::size_t root_level_ = 0;
    std::size_t leaf_end_ = 0;                ///< The first entry of the leaf that is past the range.
    std::array<Step, max_tree_height> path_;  ///< By level.
};

}  // namespace

std::optional<std::string_view> Trees::find(KeySpace space, std::string_view key) const {
    const PageRef top = root(space);
    if (top.page == 0) return std::nullopt;
    Node at = node(top);
    while (!at.is_leaf()) at = node(at.child(at.search(key)));
    const std::size_t index = at.search(key);
    if (index == at.count() || at.key(index) != key) return std::nullopt;
    return value_of(*this, space, at.entry(index));
}

std::unique_ptr<StoreCursor> Trees::open_cursor(KeySpace space, std::string_view begin, std::string_view end) const {
    return std::make_unique<Cursor>(*this, space, begin, end);
}

}  // namespace orrery::store::folder
