#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace orrery::bench {

/// hnswlib's graph of vectors of length 1, in memory.
class Graph {
public:
    Graph(std::size_t dimensions, std::size_t count);
    Graph(const Graph&) = delete;
    Graph& operator=(const Graph&) = delete;
    ~Graph();

    /// Adds the vectors, which lie one after another, on every core.
    void add_all(const float* vectors);
    /// The numbers of the nearest vectors that a walk finds which keeps `breadth` candidates.
    std::vector<std::size_t> nearest(const float* vector, std::size_t wanted, std::size_t breadth) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace orrery::bench
