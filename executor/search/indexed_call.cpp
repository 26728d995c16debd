#include "executor/search/indexed_call.h"

#include "executor/search/text_search.h"
#include "planner/rewrite/simplify.h"
#include "store/search/vector_index.h"

namespace orrery::executor {
namespace {

class VectorSearch final : public IndexedCall {
public:
    VectorSearch(const planner::Term& vector, functions::DistanceCall call)
        : IndexedCall(vector), call_(std::move(call)) {}

    std::optional<Bounds> bounds(const Place& place, double /*cutoff*/, Workspace& workspace) const override {
        store::search::VectorIndex* index = place.documents->vector_index(place.path);
        return index != nullptr ? index->bound(call_, place.entries, workspace.arena) : std::nullopt;
    }

private:
    functions::DistanceCall call_;
};

}  // namespace

std::unique_ptr<IndexedCall> prepare_indexed_call(const planner::Term& call, Workspace& workspace) {
    const planner::Term* subject = nullptr;
    std::vector<json::Value> others;
    for (const planner::TermPtr& operand : call.operands) {
        if (const std::optional<json::Value> value = workspace.execution.bindings.value_of(*operand)) {
            others.push_back(*value);
        } else if (std::exchange(subject, operand.get()) != nullptr) {
            return nullptr;
        }
    }
    if (subject == nullptr) return nullptr;
    if (planner::means(call, functions::Meaning::Distance)) {
        std::optional<functions::DistanceCall> distance = functions::describe_distance_call(*call.function, others);
        return distance ? std::make_unique<VectorSearch>(*subject, std::move(*distance)) : nullptr;
    }
    std::optional<functions::TextCall> search = functions::describe_text_call(*call.function, others, workspace.calls);
    return search ? make_text_search(*subject, std::move(*search)) : nullptr;
}

}  // namespace orrery::executor
