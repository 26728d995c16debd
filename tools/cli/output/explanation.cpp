#include "tools/cli/output/explanation.h"

#include <algorithm>

#include <fmt/core.h>

#include "tools/cli/output/output.h"
#include "tools/cli/terminal/terminal.h"

namespace orrery::cli {
namespace {

constexpr std::size_t max_prefixes_shown = 10;

/// Converts a key prefix to JSON, with `{}` for a missing value.
Json prefix_json(PartitionKey prefix) {
    std::ranges::replace(prefix, Json(), Json::object({}));
    return Json::array(prefix);
}

std::vector<std::string> prefix_lines(const Explanation& explanation) {
    std::vector<std::string> lines;
    if (explanation.route == RouteKind::FanOut) return lines;
    for (const PartitionKey& prefix : explanation.prefixes) {
        if (lines.size() == max_prefixes_shown) {
            lines.push_back(fmt::format("and {} more", with_commas(explanation.prefixes.size() - lines.size())));
            break;
        }
        lines.push_back(prefix_json(prefix).text());
    }
    return lines;
}

/// Returns the statistics of `node`, or null if it has none.
const OperatorStatistics* figures_of(const PlanNode& node, const std::optional<QueryStatistics>& statistics) {
    return statistics && node.number ? &statistics->operators.at(*node.number) : nullptr;
}

/// Draws the tree with its root on top. The operator that feeds another stands right below it, and subqueries branch
/// off.
void draw_plan(const PlanNode& node, const std::string& lead, const std::string& indent,
               const std::optional<QueryStatistics>& statistics, std::vector<std::string>& lines) {
    lines.push_back(lead + node.text);
    if (const OperatorStatistics* figures = figures_of(node, statistics))
        lines.back() += fmt::format("  ({}, {})", counted(figures->rows, "row"), readable_time(figures->time));
    for (auto input = node.inputs.rbegin(); input != node.inputs.rend(); ++input) {
        const bool is_last = input + 1 == node.inputs.rend();
        draw_plan(*input, indent + (is_last ? "└ " : "├ "), indent + (is_last ? "  " : "│ "), statistics, lines);
    }
}

Json plan_json(const PlanNode& node, const std::optional<QueryStatistics>& statistics) {
    const OperatorStatistics* figures = figures_of(node, statistics);
    std::vector<Json> inputs;
    for (const PlanNode& input : node.inputs) inputs.push_back(plan_json(input, statistics));
    return Json::object(
        {{"operator", node.text},
         {"rows", figures != nullptr ? Json(figures->rows) : Json()},
         {"timeMs", figures != nullptr ? Json(static_cast<double>(figures->time.count()) / 1e6) : Json()},
         {"inputs", Json::array(inputs)}});
}

void add_statistics(Report& report, const QueryStatistics& statistics) {
    report.add("Visited", fmt::format("{} of {}", with_commas(statistics.partitions_visited),
                                      counted(statistics.partitions_total, "physical partition")));
    std::string read = counted(statistics.items_read, "item");
    if (statistics.tiles_read + statistics.tiles_skipped > 0) {
        read += fmt::format(" ({} whole) in {}, skipping {}", with_commas(statistics.items_fetched),
                            counted(statistics.tiles_read, "tile"), with_commas(statistics.tiles_skipped));
    }
    report.add("Read", read);
    report.add("Returned", fmt::format("{} in {}, for {}", counted(statistics.rows, "row"),
                                       readable_time(statistics.elapsed), readable_charge(statistics.request_charge)));
}

Json warning_json(const QueryWarning& warning) {
    return Json::object({{"rule", warning.rule},
                         {"message", warning.message},
                         {"line", warning.position.line},
                         {"column", warning.position.column}});
}

Json statistics_json(const QueryStatistics& statistics) {
    const auto microseconds = std::chrono::round<std::chrono::microseconds>(statistics.elapsed);
    return Json::object({{"partitionsVisited", statistics.partitions_visited},
                         {"itemsRead", statistics.items_read},
                         {"itemsFetched", statistics.items_fetched},
                         {"tilesRead", statistics.tiles_read},
                         {"tilesSkipped", statistics.tiles_skipped},
                         {"rows", statistics.rows},
                         {"elapsedMs", static_cast<double>(microseconds.count()) / 1000},
                         {"requestCharge", statistics.request_charge}});
}

}  // namespace

std::string explanation_text(const Explanation& explanation, const std::optional<QueryStatistics>& statistics) {
    Report report;
    report.add("Route",
               fmt::format("{}{}", to_string(explanation.route), explanation.point_read ? ", point read" : ""));
    report.add("Keys", prefix_lines(explanation));
    if (const auto& partitions = explanation.partitions; partitions && !statistics) {
        report.add("Partitions",
                   fmt::format("{} of {}", with_commas(partitions->routed), with_commas(partitions->total)));
    }
    report.add("Reason", explanation.reason);
    report.add("To narrow", explanation.suggestion);
    std::vector<std::string> plan;
    draw_plan(explanation.plan, "", "", statistics, plan);
    report.add("Plan", plan);
    for (const auto& [rule, message, position] : explanation.warnings) {
        report.add("Warning",
                   fmt::format("line {}, column {}: {} [{}]", position.line, position.column, message, rule));
    }
    if (statistics) add_statistics(report, *statistics);
    return report.text();
}

Json explanation_json(const Explanation& explanation, const std::optional<QueryStatistics>& statistics) {
    const auto& partitions = explanation.partitions;
    return Json::object({
        {"route", to_string(explanation.route)},
        {"prefixes", json_array(explanation.prefixes, prefix_json)},
        {"pointRead", explanation.point_read},
        {"reason", explanation.reason},
        {"suggestion", explanation.suggestion.empty() ? Json() : Json(explanation.suggestion)},
        {"operators", json_array(explanation.operators)},
        {"plan", plan_json(explanation.plan, statistics)},
        {"warnings", json_array(explanation.warnings, warning_json)},
        {"partitions",
         partitions ? Json::object({{"routed", partitions->routed}, {"total", partitions->total}}) : Json()},
        {"stats", statistics ? statistics_json(*statistics) : Json()},
    });
}

std::string statistics_line(const QueryStatistics& statistics) {
    return fmt::format("{}, {}, {} of {}, {} read, {}, {}", counted(statistics.rows, "row"),
                       to_string(statistics.route), with_commas(statistics.partitions_visited),
                       counted(statistics.partitions_total, "partition"), counted(statistics.items_read, "item"),
                       readable_time(statistics.elapsed), readable_charge(statistics.request_charge));
}

}  // namespace orrery::cli
