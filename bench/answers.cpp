#include "answers.h"

#include <ranges>
#include <set>
#include <stdexcept>

#include <fmt/format.h>

#include "core/json/text.h"

namespace orrery::bench {
namespace {

using Texts = std::multiset<std::string>;

void add_scalars(json::Value value, bool only_numbers, Texts& scalars) {
    for (const json::Value element : value.elements()) add_scalars(element, only_numbers, scalars);
    for (const auto [name, member] : value.members()) {
        if (!name.starts_with('_')) add_scalars(member, only_numbers, scalars);
    }
    if (value.is_number()) {
        scalars.insert(fmt::format("{:.2f}", value.as_number()));
    } else if (!value.is_container() && !only_numbers) {
        scalars.insert(json::to_text(value));
    }
}

std::string in_common_form(std::string_view text, bool only_numbers) {
    Texts rows;
    for (const auto line : std::views::split(text, '\n')) {
        Texts scalars;
        for (const auto cell : std::views::split(line, '|')) {
            const std::string_view written(cell.begin(), cell.end());
            json::Builder parsed;
            const bool is_json = json::try_parse(written, parsed);
            add_scalars(is_json ? parsed.value() : json::Value::string(written), only_numbers, scalars);
        }
        if (!scalars.empty()) rows.insert(fmt::format("({})", fmt::join(scalars, ", ")));
    }
    return fmt::format("{}", fmt::join(rows, " "));
}

}  // namespace

void Answers::check(const Workload& workload, const Sample& sample, const std::string& engine, std::string_view rows) {
    const Answer answer{engine, in_common_form(rows, workload.has_ties)};
    if (answer.rows.empty()) throw std::runtime_error("no rows were returned");
    const Answer& first = first_.try_emplace({workload.name, sample.id}, answer).first->second;
    if (answer.rows == first.rows) return;
    throw std::runtime_error(
        fmt::format("the rows differ: {} gave {}, and {} gave {}", first.engine, first.rows, engine, answer.rows));
}

}  // namespace orrery::bench
