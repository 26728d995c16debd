#include "core/functions/search/vector.h"

#include <cmath>
#include <vector>

#include <fmt/core.h>

#include "core/functions/families.h"
#include "core/functions/search/plan_functions.h"
#include "core/functions/search/vector_kernels.h"
#include "core/functions/signature.h"
#include "core/functions/unicode.h"
#include "core/json/text.h"

namespace orrery::functions {
namespace {

using json::Value;

bool is_word(Value value, std::string_view word) {
    return value.is_string() && equal_ignoring_ascii_case(value.as_string(), word);
}

std::optional<Metric> metric_named(Value name) {
    if (is_word(name, "cosine")) return Metric::Cosine;
    if (is_word(name, "dotproduct")) return Metric::DotProduct;
    if (is_word(name, "euclidean")) return Metric::Euclidean;
    return std::nullopt;
}

bool is_between(Value value, double least, double most) {
    return value.is_number() && value.as_number() >= least && value.as_number() <= most;
}

/// Only the distance function changes a result. The others trade recall for time, and an index here loses none.
struct Option {
    std::string_view name;
    std::string_view allowed;
    bool (*accepts)(Value);
};

constexpr Option known_options[] = {
    {"distanceFunction", "'cosine', 'dotproduct' or 'euclidean'",
     [](Value value) { return metric_named(value).has_value(); }},
    {"dataType", "'float32', 'float16', 'int8' or 'uint8'",
     [](Value value) {
         return is_word(value, "float32") || is_word(value, "float16") || is_word(value, "int8") ||
                is_word(value, "uint8");
     }},
    {"searchListSizeMultiplier", "a number from 1 to 100", [](Value value) { return is_between(value, 1, 100); }},
    {"quantizedVectorListMultiplier", "a number of at least 1",
     [](Value value) { return is_between(value, 1, HUGE_VAL); }},
    {"filterPriority", "a number from 0 to 1", [](Value value) { return is_between(value, 0, 1); }},
};

Value option_named(Value options, std::string_view name) {
    for (const json::Member member : options.members()) {
        if (equal_ignoring_ascii_case(member.name, name)) return member.value;
    }
    return {};
}

Metric metric_of(Value options) {
    return metric_named(option_named(options, "distanceFunction")).value_or(Metric::Cosine);
}

/// The options of a call, which a kernel reads only once where they are constant.
struct Options {
    static std::optional<Options> from(Value options) {
        if (!options.is_object() || vector_options_fault(options)) return std::nullopt;
        return Options{metric_of(options)};
    }

    Metric metric = Metric::Cosine;
};

std::optional<double> distance(NumberArray left, NumberArray right, std::optional<bool> /*brute_force*/,
                               std::optional<Options> options) {
    if (left.size() != right.size()) return std::nullopt;
    const VectorKernels& kernels = vector_kernels();
    switch (options.value_or(Options()).metric) {
        case Metric::Euclidean: return std::sqrt(kernels.squared_distance(left.data(), right.data(), left.size()));
        case Metric::DotProduct: return kernels.dot_product(left.data(), right.data(), left.size());
        case Metric::Cosine: break;
    }
    const auto [product, left_square, right_square] = kernels.products(left.data(), right.data(), left.size());
    const double lengths = std::sqrt(left_square) * std::sqrt(right_square);
    return lengths == 0 ? 0 : std::clamp(product / lengths, -1.0, 1.0);
}

std::optional<double> signed_distance(NumberArray left, NumberArray right, std::optional<bool> brute_force,
                                      std::optional<Options> options) {
    const std::optional<double> result = distance(left, right, brute_force, options);
    return result && options && options->metric == Metric::Euclidean ? -*result : result;
}

std::optional<double> reversed_distance(NumberArray left, NumberArray right, std::optional<bool> brute_force,
                                        std::optional<Options> options) {
    const std::optional<double> result = signed_distance(left, right, brute_force, options);
    return result ? -*result : result;
}

Value default_distance(Object options, Defined name, json::Arena& arena) {
    if (option_named(options, "distanceFunction").is_defined()) return options;
    std::vector<json::Member> members = {{"distanceFunction", name}};
    for (const json::Member member : options.members()) members.push_back(member);
    return arena.object(members);
}

constexpr Function rows[] = {
    scalar<distance>(
        "VectorDistance", "vector, vector[, bruteForce[, options]]",
        "The cosine similarity, or what `{\"distanceFunction\": \"dotproduct\"}` or `\"euclidean\"` asks for.")
        .means(Meaning::Distance),
};

}  // namespace

constinit const Family vector_family = {
    "Vectors", rows,
    "A vector is an array of numbers. Search is exact, with an index or without, and `ORDER BY` puts the nearest "
    "first. For a path in the "
    "container's `vectorEmbeddingPolicy`, the default distance function is the one that the policy names."};

constinit const Function nearness = scalar<signed_distance>("nearness").means(Meaning::Distance);
constinit const Function vector_score =
    scalar<signed_distance>("_VectorScore", "vector, vector[, bruteForce[, options]]").means(Meaning::Distance);
constinit const Function farness = scalar<reversed_distance>("farness").means(Meaning::Distance);
constinit const Function with_default_distance = scalar<default_distance>("with default distance");

std::optional<DistanceCall> describe_distance_call(const Function& distance, Arguments others) {
    signature::Converter<NumberArray> convert;
    const std::optional<NumberArray> vector = convert(others[0]);
    const std::optional<Options> options = others.size() > 2 ? Options::from(others[2]) : Options();
    if (!vector || !options || (others.size() > 1 && !others[1].is_false())) return std::nullopt;
    const bool is_euclidean = options->metric == Metric::Euclidean;
    const bool is_nearness = &distance == &nearness || &distance == &vector_score;
    const bool is_negated = is_nearness ? is_euclidean : &distance == &farness && !is_euclidean;
    return DistanceCall{{vector->begin(), vector->end()}, options->metric, is_negated};
}

std::optional<std::string> vector_options_fault(Value options) {
    if (options.is_defined() && !options.is_object()) return "the options of 'VectorDistance' must be an object";
    for (const Option& option : known_options) {
        const Value value = option_named(options, option.name);
        if (value.is_defined() && !option.accepts(value)) {
            return fmt::format("the 'VectorDistance' option '{}' must be {}, not {}", option.name, option.allowed,
                               json::to_brief_text(value));
        }
    }
    return std::nullopt;
}

bool larger_is_nearer(Value options) {
    return metric_of(options) != Metric::Euclidean;
}

}  // namespace orrery::functions
