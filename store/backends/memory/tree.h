#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <boost/container/small_vector.hpp>

#include "orrery/item_store.h"

namespace orrery::store::memory {

/// An ordered map whose copies share their nodes: a copy-on-write B+ tree.
///
/// Each node records the generation that created it. A write changes nodes of its own generation in place, and copies
/// any other. So writes must use a new generation after the tree has been copied.
class Tree {
public:
    using Generation = std::uint64_t;
    struct Node;

    std::optional<std::string_view> get(std::string_view key) const;
    void put(std::string_view key, std::string_view value, Generation generation);
    void erase(std::string_view key, Generation generation);

    class Cursor final : public StoreCursor {
    public:
        Cursor(const Tree& tree, std::string_view begin, std::string_view end)
            : tree_(tree), target_(begin), end_(end) {}

        bool next(StoreEntry& entry) override;
        void seek(std::string_view key) override { target_ = key; }

    private:
        struct Step {
            const Node* node;
            std::size_t index;
        };
        void descend(const Node* node, std::string_view key);

        const Tree& tree_;
        std::optional<std::string> target_;  ///< The key of a pending seek, which `next` carries out.
        std::string end_;
        boost::container::small_vector<Step, 8> path_;  ///< The path from the root to the next entry.
    };

private:
    std::shared_ptr<Node> root_;
};

}  // namespace orrery::store::memory
