#include "graph.h"

#include <atomic>
#include <thread>

#include <hnswlib/hnswlib.h>

namespace orrery::bench {

struct Graph::State {
    static constexpr std::size_t links = 16;
    static constexpr std::size_t building_breadth = 100;

    std::size_t dimensions;
    std::size_t count;
    hnswlib::InnerProductSpace space{dimensions};
    hnswlib::HierarchicalNSW<float> graph{&space, count, links, building_breadth};
};

Graph::Graph(std::size_t dimensions, std::size_t count) : state_(new State{dimensions, count}) {}

Graph::~Graph() = default;

void Graph::add_all(const float* vectors) {
    state_->graph.addPoint(vectors, 0);
    std::atomic<std::size_t> next = 1;
    std::vector<std::jthread> threads(std::thread::hardware_concurrency());
    for (std::jthread& thread : threads) {
        thread = std::jthread([&] {
            for (std::size_t i = next++; i < state_->count; i = next++)
                state_->graph.addPoint(vectors + i * state_->dimensions, i);
        });
    }
}

std::vector<std::size_t> Graph::nearest(const float* vector, std::size_t wanted, std::size_t breadth) const {
    state_->graph.setEf(breadth);
    std::vector<std::size_t> found;
    for (auto queue = state_->graph.searchKnn(vector, wanted); !queue.empty(); queue.pop())
        found.push_back(queue.top().second);
    return found;
}

}  // namespace orrery::bench
