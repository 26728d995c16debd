#pragma once

// The running state of aggregate functions.

#include <cmath>
#include <cstdint>
#include <memory>

#include "core/functions/function.h"
#include "core/json/arena.h"

namespace orrery::functions {

enum class AggregateKind : std::uint8_t { Count, CountIf, Sum, Avg, Min, Max, MakeList, MakeSet };

/// `function` must be a row of the table whose role is Aggregate.
AggregateKind aggregate_kind(const Function& function);

/// A sum that carries its rounding error along, so that the order of the terms practically never shows in the result.
struct CompensatedSum {
    double rounded = 0;
    double error = 0;

    /// Knuth's two-sum, which has no branch.
    void add(double term) {
        const double sum = rounded + term;
        const double term_as_added = sum - rounded;
        error += (rounded - (sum - term_as_added)) + (term - term_as_added);
        rounded = sum;
    }
    void add(CompensatedSum other) {
        add(other.rounded);
        error += other.error;
    }
    /// Once the sum is infinite, the error is NaN and means nothing.
    double value() const { return std::isfinite(error) ? rounded + error : rounded; }
};

/// One aggregate of one group. It owns what it keeps, and skips undefined.
class Accumulator {
public:
    explicit Accumulator(AggregateKind kind);
    Accumulator(Accumulator&& other) noexcept;
    Accumulator& operator=(Accumulator&& other) noexcept;
    ~Accumulator();

    AggregateKind kind() const { return kind_; }

    void add(json::Value value) {
        if (kind_ == AggregateKind::Count) {
            count_ += value.is_defined() ? 1 : 0;
        } else if (value.is_number() && is_total()) {
            sum_.add(value.as_number());
            ++count_;
        } else if (value.is_defined()) {
            add_other(value);
        }
    }
    /// For COUNT and COUNTIF: as if `count` values that count had been added.
    void add_count(std::uint64_t count) { count_ += count; }
    /// For SUM and AVG: as if `count` numbers with this sum had been added.
    void add_sum(CompensatedSum sum, std::uint64_t count) {
        assert(is_total());
        sum_.add(sum);
        count_ += count;
    }
    /// As if the values of `other`, which is of the same kind, had been added after this one's.
    void merge(const Accumulator& other);

    /// The content of the result is in `arena`.
    json::Value result(json::Arena& arena) const;
    /// The bytes held outside the object itself.
    std::size_t heap_size() const { return kept_ ? size_of_kept() : 0; }

private:
    struct Kept;

    bool is_total() const { return kind_ == AggregateKind::Sum || kind_ == AggregateKind::Avg; }
    void add_other(json::Value value);
    void add_extreme(json::Value value);
    void add_element(json::Value value);
    Kept& kept();
    std::size_t size_of_kept() const;

    AggregateKind kind_;
    bool has_met_wrong_type_ = false;  ///< Which makes the result undefined.
    std::uint64_t count_ = 0;
    union {
        CompensatedSum sum_;   ///< Of SUM and AVG.
        json::Value extreme_;  ///< Of MIN and MAX. A string borrows from `kept_`.
    };
    std::unique_ptr<Kept> kept_;
};

}  // namespace orrery::functions
