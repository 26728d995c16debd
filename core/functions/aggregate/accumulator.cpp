#include "core/functions/aggregate/accumulator.h"

#include <vector>

#include "core/functions/families.h"
#include "core/functions/value_set.h"

namespace orrery::functions {
namespace {

using json::Value;

constexpr Function aggregate(std::string_view name, std::string_view parameter, std::string_view summary) {
    return {name, 1, 1, nullptr, parameter, summary, Purity::Pure, Role::Aggregate};
}

/// In the order of AggregateKind.
constexpr Function rows[] = {
    aggregate("COUNT", "value", "How many values are defined. `COUNT(1)` counts rows."),
    aggregate("COUNTIF", "condition", "How many values are `true`."),
    aggregate("SUM", "number", "The total; 0 for no values, and undefined if one is not a number."),
    aggregate("AVG", "number", "The mean; undefined for no values, or if one is not a number."),
    aggregate("MIN", "value", "The first value in sort order; undefined if one is an array or an object."),
    aggregate("MAX", "value", "The last value in sort order; undefined if one is an array or an object."),
    aggregate("MAKELIST", "value", "An array of the values."),
    aggregate("MAKESET", "value", "An array of the distinct values."),
};

/// What a hash table spends on an entry besides the key's bytes.
constexpr std::size_t set_entry_overhead = 72;

}  // namespace

constinit const Family aggregate_family = {"Aggregates", rows,
                                           "Each takes one value from every row of a group, and skips undefined."};

AggregateKind aggregate_kind(const Function& function) {
    assert(function.role == Role::Aggregate);
    return static_cast<AggregateKind>(&function - rows);
}

struct Accumulator::Kept {
    std::string bytes;              ///< The string of MIN or MAX, or the encoded elements of a list.
    std::vector<std::size_t> ends;  ///< Of each element in `bytes`.
    std::unique_ptr<ValueSet> distinct;

    std::vector<Value> elements() const {
        std::vector<Value> all;
        all.reserve(ends.size());
        std::size_t start = 0;
        for (const std::size_t end : ends) {
            all.push_back(Value::decode(std::string_view(bytes).substr(start, end - start)));
            start = end;
        }
        return all;
    }
};

Accumulator::Accumulator(AggregateKind kind) : kind_(kind), sum_() {
    if (!is_total()) std::construct_at(&extreme_);
}

Accumulator::Accumulator(Accumulator&&) noexcept = default;
Accumulator& Accumulator::operator=(Accumulator&&) noexcept = default;
Accumulator::~Accumulator() = default;

Accumulator::Kept& Accumulator::kept() {
    if (!kept_) kept_ = std::make_unique<Kept>();
    return *kept_;
}

void Accumulator::add_other(Value value) {
    switch (kind_) {
        case AggregateKind::Count:
        case AggregateKind::CountIf: count_ += value.is_true() ? 1 : 0; break;
        case AggregateKind::Sum:
        case AggregateKind::Avg: has_met_wrong_type_ = true; break;
        case AggregateKind::Min:
        case AggregateKind::Max: add_extreme(value); break;
        case AggregateKind::MakeList:
        case AggregateKind::MakeSet: add_element(value); break;
    }
}

void Accumulator::add_extreme(Value value) {
    if (value.is_container()) {
        has_met_wrong_type_ = true;
        return;
    }
    if (extreme_.is_defined()) {
        const std::weak_ordering order = json::compare(value, extreme_);
        if (kind_ == AggregateKind::Min ? order >= 0 : order <= 0) return;
    }
    extreme_ = value.is_string() ? Value::string(kept().bytes.assign(value.as_string())) : value;
}

void Accumulator::add_element(Value value) {
    Kept& list = kept();
    if (kind_ == AggregateKind::MakeSet) {
        if (!list.distinct) list.distinct = std::make_unique<ValueSet>();
        if (!list.distinct->insert(value)) return;
    }
    json::encode(value, list.bytes);
    list.ends.push_back(list.bytes.size());
}

void Accumulator::merge(const Accumulator& other) {
    assert(kind_ == other.kind_ && this != &other);
    has_met_wrong_type_ |= other.has_met_wrong_type_;
    count_ += other.count_;
    if (is_total()) {
        sum_.add(other.sum_);
    } else if (other.extreme_.is_defined()) {
        add_extreme(other.extreme_);
    } else if (other.kept_) {
        for (const Value element : other.kept_->elements()) add_element(element);
    }
}

Value Accumulator::result(json::Arena& arena) const {
    if (has_met_wrong_type_) return {};
    switch (kind_) {
        case AggregateKind::Count:
        case AggregateKind::CountIf: return Value::integer(static_cast<std::int64_t>(count_));
        case AggregateKind::Sum: return Value::number(sum_.value());
        case AggregateKind::Avg:
            return count_ == 0 ? Value() : Value::number(sum_.value() / static_cast<double>(count_));
        case AggregateKind::Min:
        case AggregateKind::Max: return arena.copy(extreme_);
        case AggregateKind::MakeList:
        case AggregateKind::MakeSet: return arena.array(kept_ ? kept_->elements() : std::vector<Value>());
    }
    return {};
}

std::size_t Accumulator::size_of_kept() const {
    const std::size_t list_size = sizeof(Kept) + kept_->bytes.capacity() + kept_->ends.capacity() * sizeof(std::size_t);
    return list_size + (kept_->distinct ? kept_->bytes.size() + kept_->ends.size() * set_entry_overhead : 0);
}

}  // namespace orrery::functions
