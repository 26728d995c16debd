// Microbenchmarks of the executor's inner loops, each on one batch. `items_per_second` counts rows.

#include <random>

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "core/functions/call_context.h"
#include "core/support/sorter.h"
#include "executor/expression/comparison.h"
#include "executor/operators/group_table.h"

namespace orrery::executor {
namespace {

using json::Value;
constexpr std::size_t rows = max_batch_rows;

/// Seeded vectors of `rows` rows.
class Inputs {
public:
    std::size_t below(std::size_t bound) { return random_() % bound; }

    Vector numbers(std::size_t distinct) {
        double* out = arena_.allocate_array<double>(rows);
        for (std::size_t row = 0; row < rows; ++row) out[row] = static_cast<double>(below(distinct)) / 100;
        return Vector::of(out);
    }

    /// Each string is `pattern` filled in with a number below `distinct`.
    Vector strings(std::string_view pattern, std::size_t distinct) {
        Value* out = arena_.allocate_array<Value>(rows);
        for (std::size_t row = 0; row < rows; ++row)
            out[row] = arena_.string(fmt::format(fmt::runtime(pattern), below(distinct)));
        return Vector::of(out);
    }

    Vector dictionary(std::size_t distinct) {
        Value* entries = arena_.allocate_array<Value>(distinct);
        for (std::size_t i = 0; i < distinct; ++i) entries[i] = arena_.string(fmt::format("entry {:06}", i));
        return Vector::of(entries).with_codes(indexes(distinct), distinct, true);
    }

    const Index* indexes(std::size_t bound) {
        Index* out = arena_.allocate_array<Index>(rows);
        for (std::size_t row = 0; row < rows; ++row) out[row] = static_cast<Index>(below(bound));
        return out;
    }

private:
    std::mt19937_64 random_{1};
    json::Arena arena_;
};

template <typename Work>
void measure(benchmark::State& state, const Work& work) {
    json::Arena arena;
    while (state.KeepRunning()) {
        arena.clear();
        work(arena);
        benchmark::ClobberMemory();
    }
    state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(rows));
}

void measure_call(benchmark::State& state, const functions::Function& function, const std::vector<Vector>& arguments) {
    const functions::QueryClock clock{};
    json::Arena arena;
    functions::CallContext context(arena, clock);
    measure(state, [&](json::Arena& /*scratch*/) {
        arena.clear();
        functions::call_for_rows(function, arguments, rows, context);
    });
}

Vector text(std::string_view constant) {
    return Vector::constant(Value::string(constant));
}

void unpack_decimals(benchmark::State& state) {
    Inputs inputs;
    json::Arena values;
    std::string bytes;
    const json::NumberFormat format =
        json::pack_numbers({json::to_values(inputs.numbers(1'000'000), rows, values), rows}, bytes);
    measure(state, [&](json::Arena& arena) {
        json::PackedNumbers{format, bytes.data()}.unpack(Selection::range(0, rows), arena.allocate_array<double>(rows));
    });
}

/// The argument is the percentage of rows that pass.
void filter_numbers(benchmark::State& state) {
    Inputs inputs;
    const Vector numbers = inputs.numbers(10'000);
    const Vector bound = Vector::constant(Value::integer(state.range(0)));
    measure(state, [&](json::Arena& arena) {
        json::select(compare(functions::Comparison::Less, numbers, bound, rows, arena).booleans(), rows,
                     json::Tag::True, arena);
    });
}

void filter_dictionary(benchmark::State& state) {
    Inputs inputs;
    const Vector codes = inputs.dictionary(200);
    measure(state, [&](json::Arena& arena) {
        const Vector equal = compare(functions::Comparison::Equal, codes, text("entry 000007"), rows, arena);
        json::select(json::to_booleans(equal, rows, arena), rows, json::Tag::True, arena);
    });
}

void multiply(benchmark::State& state) {
    Inputs inputs;
    measure_call(state, functions::operators::multiply, {inputs.numbers(10'000), inputs.numbers(10'000)});
}

void find_substring(benchmark::State& state) {
    Inputs inputs;
    const std::string pattern =
        "https://shop.example/catalogue/outdoor/bicycles/{0}?from=newsletter&campaign={0}&sort=price";
    measure_call(state, *functions::find_function("CONTAINS"),
                 {inputs.strings(pattern, 1'000'000), text("campaign=77")});
}

void date_part(benchmark::State& state) {
    Inputs inputs;
    measure_call(state, *functions::find_function("DateTimePart"),
                 {text("hour"), inputs.strings("2024-03-17T{:02}:20:00Z", 24)});
}

/// The argument is the number of groups, or 0 for an aggregate without any.
void sum(benchmark::State& state) {
    Inputs inputs;
    const auto count = static_cast<std::size_t>(state.range(0));
    const Vector numbers = inputs.numbers(1'000'000);
    const Index* groups = count > 0 ? inputs.indexes(count) : nullptr;
    const auto sums = functions::Accumulators::make(functions::AggregateKind::Sum);
    sums->resize(count + 1);
    measure(state, [&](json::Arena& arena) { sums->add(groups, numbers, {}, rows, arena); });
}

/// The argument is the number of groups.
template <bool of_strings>
void find_groups(benchmark::State& state) {
    Inputs inputs;
    const auto count = static_cast<std::size_t>(state.range(0));
    std::vector<Vector> batches;
    while (batches.size() < 128)
        batches.push_back(of_strings ? inputs.strings("user-{}", count) : inputs.numbers(count));
    GroupTable table(1, {});
    std::size_t next = 0;
    measure(state, [&](json::Arena& arena) { table.find_groups({&batches[next++ % batches.size()], 1}, rows, arena); });
}

void sort_keys(benchmark::State& state) {
    Inputs inputs;
    const Vector keys = inputs.strings("key-{:012}", 1'000'000'000);
    measure(state, [&](json::Arena& /*arena*/) {
        support::Sorter sorter;
        support::Sorter::Input input(sorter, std::size_t{1} << 30);
        for (std::size_t row = 0; row < rows; ++row) input.add(keys[row].as_string(), "row", {});
        input.close();
    });
}

BENCHMARK(unpack_decimals);
BENCHMARK(filter_numbers)->Arg(1)->Arg(50);
BENCHMARK(filter_dictionary);
BENCHMARK(multiply);
BENCHMARK(find_substring);
BENCHMARK(date_part);
BENCHMARK(sum)->Arg(0)->Arg(8)->Arg(100'000);
BENCHMARK(find_groups<false>)->Arg(100)->Arg(100'000);
BENCHMARK(find_groups<true>)->Arg(100)->Arg(100'000);
BENCHMARK(sort_keys);

}  // namespace
}  // namespace orrery::executor
