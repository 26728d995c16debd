#include "store/backends/memory/tree.h"

#include <algorithm>
#include <cassert>
#include <iterator>
#include <vector>

namespace orrery::store::memory {
namespace {

/// Nodes are small, because a write copies one node on every level.
constexpr std::size_t max_entries = 32;

/// A key and its value in one allocation, which the copies of a node share.
class Entry {
public:
    Entry(std::string_view key, std::string_view value)
        : bytes_(std::make_shared_for_overwrite<char[]>(key.size() + value.size())),
          key_size_(static_cast<std::uint32_t>(key.size())),
          value_size_(static_cast<std::uint32_t>(value.size())) {
        std::copy(value.begin(), value.end(), std::copy(key.begin(), key.end(), bytes_.get()));
    }

    std::string_view key() const { return {bytes_.get(), key_size_}; }
    std::string_view value() const { return {bytes_.get() + key_size_, value_size_}; }

private:
    std::shared_ptr<char[]> bytes_;
    std::uint32_t key_size_;
    std::uint32_t value_size_;
};

}  // namespace

/// In a branch, `entries[i]` is the least key that `children[i + 1]` may hold. No node is empty.
struct Tree::Node {
    bool is_leaf() const { return children.empty(); }

    /// The child that would hold `key`, or in a leaf the first entry that is not below it.
    std::size_t find(std::string_view key) const {
        const int bound = is_leaf() ? 0 : 1;
        const auto found = std::partition_point(entries.begin(), entries.end(),
                                                [&](const Entry& entry) { return entry.key().compare(key) < bound; });
        return static_cast<std::size_t>(found - entries.begin());
    }
    bool holds(std::size_t index, std::string_view key) const {
        return index < entries.size() && entries[index].key() == key;
    }

    Generation generation = 0;
    std::vector<Entry> entries{};
    std::vector<std::shared_ptr<Node>> children{};
};

namespace {

using Node = Tree::Node;

template <typename Element>
auto at(std::vector<Element>& elements, std::size_t index) {
    return elements.begin() + static_cast<std::ptrdiff_t>(index);
}

template <typename Element>
std::vector<Element> take_from(std::vector<Element>& elements, std::size_t index) {
    std::vector<Element> tail(std::make_move_iterator(at(elements, index)), std::make_move_iterator(elements.end()));
    elements.erase(at(elements, index), elements.end());
    elements.shrink_to_fit();
    return tail;
}

Node& writable(std::shared_ptr<Node>& node, Tree::Generation generation) {
    assert(node->generation <= generation);
    if (node->generation != generation) node = std::make_shared<Node>(Node{generation, node->entries, node->children});
    return *node;
}

/// Moves the upper half of an overfull child to a new sibling.
void split_child(Node& parent, std::size_t index) {
    Node& lower = *parent.children[index];
    assert(lower.generation == parent.generation && lower.entries.size() == max_entries + 1);
    constexpr std::size_t half = max_entries / 2;
    auto upper = std::make_shared<Node>(Node{lower.generation, take_from(lower.entries, half)});
    parent.entries.insert(at(parent.entries, index), Entry(upper->entries.front().key(), {}));
    if (!lower.is_leaf()) {
        upper->entries.erase(upper->entries.begin());
        upper->children = take_from(lower.children, half + 1);
    }
    parent.children.insert(at(parent.children, index + 1), std::move(upper));
}

void insert(Node& node, Entry entry) {
    const std::size_t index = node.find(entry.key());
    if (!node.is_leaf()) {
        insert(writable(node.children[index], node.generation), std::move(entry));
        if (node.children[index]->entries.size() > max_entries) split_child(node, index);
    } else if (node.holds(index, entry.key())) {
        node.entries[index] = std::move(entry);
    } else {
        node.entries.insert(at(node.entries, index), std::move(entry));
    }
}

/// Removes a key that is present, and returns whether the node is now empty. Underfull nodes are not merged.
bool remove(Node& node, std::string_view key) {
    const std::size_t index = node.find(key);
    if (node.is_leaf()) {
        assert(node.holds(index, key));
        node.entries.erase(at(node.entries, index));
        return node.entries.empty();
    }
    if (!remove(writable(node.children[index], node.generation), key)) return false;
    node.children.erase(at(node.children, index));
    if (!node.entries.empty()) node.entries.erase(at(node.entries, index == 0 ? 0 : index - 1));
    return node.children.empty();
}

}  // namespace

std::optional<std::string_view> Tree::get(std::string_view key) const {
    if (!root_) return std::nullopt;
    const Node* node = root_.get();
    while (!node->is_leaf()) node = node->children[node->find(key)].get();
    const std::size_t index = node->find(key);
    return node->holds(index, key) ? std::optional(node->entries[index].value()) : std::nullopt;
}

void Tree::put(std::string_view key, std::string_view value, Generation generation) {
    Entry entry(key, value);
    if (!root_) root_ = std::make_shared<Node>(Node{generation});
    insert(writable(root_, generation), std::move(entry));
    if (root_->entries.size() > max_entries) {
        root_ = std::make_shared<Node>(Node{generation, {}, {root_}});
        split_child(*root_, 0);
    }
}

void Tree::erase(std::string_view key, Generation generation) {
    if (!get(key)) return;
    if (remove(writable(root_, generation), key)) root_.reset();
    while (root_ && root_->children.size() == 1) root_ = std::shared_ptr(root_->children.front());
}

void Tree::Cursor::descend(const Node* node, std::string_view key) {
    while (node != nullptr) {
        path_.push_back({node, node->find(key)});
        node = node->is_leaf() ? nullptr : node->children[path_.back().index].get();
    }
}

bool Tree::Cursor::next(StoreEntry& entry) {
    if (target_) {
        path_.clear();
        descend(tree_.root_.get(), *target_);
        target_.reset();
    }
    while (!path_.empty()) {
        auto& [node, index] = path_.back();
        if (index == node->entries.size()) {
            path_.pop_back();
        } else if (node->is_leaf()) {
            const Entry& found = node->entries[index++];
            entry = {found.key(), found.value()};
            return entry.key < end_;
        } else {
            descend(node->children[++index].get(), {});
        }
    }
    return false;
}

}  // namespace orrery::store::memory
