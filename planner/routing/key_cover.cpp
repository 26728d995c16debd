#include "planner/routing/key_cover.h"

#include <algorithm>
#include <vector>

#include "core/json/compare.h"
#include "planner/predicate/analysis.h"

namespace orrery::planner {
namespace {

/// An AND of ORs multiplies boxes. Past this many, one side is replaced by a single box that encloses it.
constexpr std::size_t max_boxes_from_product = 4096;

bool is_everything(const Cover& cover) {
    return cover.size() == 1 &&
           std::all_of(cover[0].begin(), cover[0].end(), [](CandidateSet set) { return set.empty(); });
}

}  // namespace

Cover CoverAlgebra::where(std::size_t dimension, CandidateSet values) {
    if (values.empty()) return nothing();
    Cover cover = everything();
    cover[0][dimension] = values;
    return cover;
}

Cover CoverAlgebra::unite(Cover left, const Cover& right) {
    if (is_everything(right)) left.clear();
    if (!is_everything(left)) left.insert(left.end(), right.begin(), right.end());
    return left;
}

Cover CoverAlgebra::intersect(Cover left, Cover right) {
    if (left.size() < right.size()) left.swap(right);
    if (is_everything(right)) return left;
    if (right.size() > 1 && left.size() * right.size() > max_boxes_from_product) right = enclose(right);

    const auto narrow = [&](Box& box, const Box& other) {
        for (std::size_t dimension = 0; dimension < dimension_count; ++dimension) {
            if (other[dimension].empty()) continue;
            box[dimension] = box[dimension].empty() ? other[dimension] : intersect(box[dimension], other[dimension]);
            if (box[dimension].empty()) return false;
        }
        return true;
    };
    // One box narrows the others in place, so that a long AND takes no more memory than a short one.
    Cover product = nothing();
    Cover& result = right.size() == 1 ? left : product;
    result.resize(left.size() * right.size());
    std::size_t count = 0;
    for (const Box& other : right) {
        for (Box box : left) {
            if (narrow(box, other)) result[count++] = box;
        }
    }
    result.resize(count);
    return std::move(result);
}

CandidateSet CoverAlgebra::intersect(CandidateSet left, CandidateSet right) {
    if (left.size() > right.size()) std::swap(left, right);
    // An unknown may equal anything, and either side holds the intersection. Unknowns sort last.
    if (!left.back().is_known() || !right.back().is_known()) {
        const bool left_may_be_larger =
            left.back().kind == Candidate::Kind::UnknownElements || left.size() == right.size();
        return left_may_be_larger && right.back().kind < left.back().kind ? right : left;
    }
    const auto is_in_right = [&](const Candidate& value) {
        return std::binary_search(right.begin(), right.end(), value);
    };
    if (std::all_of(left.begin(), left.end(), is_in_right)) return left;
    std::vector<Candidate> common;
    std::copy_if(left.begin(), left.end(), std::back_inserter(common), is_in_right);
    return make_candidate_set(common, arena_);
}

Cover CoverAlgebra::enclose(const Cover& cover) {
    Cover enclosure = everything();
    for (std::size_t dimension = 0; dimension < dimension_count; ++dimension) {
        if (std::any_of(cover.begin(), cover.end(), [&](const Box& box) { return box[dimension].empty(); })) continue;
        std::vector<Candidate> values;
        const Candidate* previous = nullptr;
        for (const Box& box : cover) {
            const CandidateSet set = box[dimension];
            if (std::exchange(previous, set.data()) != set.data()) values.insert(values.end(), set.begin(), set.end());
        }
        enclosure[0][dimension] = make_candidate_set(values, arena_);
    }
    return enclosure;
}

}  // namespace orrery::planner
