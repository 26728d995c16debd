// partitions and locate.

#include <fmt/core.h>

#include "tools/cli/arguments/options.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/output/output.h"
#include "tools/cli/terminal/terminal.h"

namespace orrery::cli {
namespace {

constexpr Option key_argument{"KEY", "", R"(A key or prefix, such as '["Contoso","u1"]'; {} is a missing value)",
                              Occurs::Once};

using Members = std::vector<std::pair<std::string, Json>>;

Members partition_members(const PhysicalPartition& partition) {
    return {{"id", partition.id},
            {"minInclusive", partition.range.min_inclusive},
            {"maxExclusive", partition.range.max_exclusive}};
}

ExitStatus run_partitions(const Arguments& arguments) {
    const Format format = row_format(arguments);
    const Container container = open_container(arguments);
    RowPrinter printer(format);
    for (const PhysicalPartition& partition : container.partitions()) {
        const Usage usage = container.usage(partition.range);
        Members row = partition_members(partition);
        row.insert(row.end(),
                   {{"items", usage.items}, {"bytes", usage.bytes}, {"logicalPartitions", usage.logical_partitions}});
        if (format != Format::Table) row.emplace_back("parents", json_array(partition.parents));
        printer.add(Json::object(row));
    }
    printer.finish();
    return ExitStatus::Done;
}

/// Formats a range as --range takes it.
std::string range_text(const FeedRange& range) {
    return range.min_inclusive + '-' + range.max_exclusive;
}

std::string location_text(const KeyLocation& location, const std::optional<Usage>& usage) {
    Report report;
    report.add("Hash", location.effective_partition_key);
    report.add("Range", range_text(location.range));
    for (const PhysicalPartition& partition : location.partitions) {
        report.add("Partition", fmt::format("{}  {}", partition.id, range_text(partition.range)));
    }
    if (usage) {
        report.add("Holds", fmt::format("{}, {}, in {}", counted(usage->items, "item"), readable_size(usage->bytes),
                                        counted(usage->logical_partitions, "logical partition")));
    }
    return report.text();
}

Json location_json(const KeyLocation& location, const std::optional<Usage>& usage) {
    const auto partition_json = [](const PhysicalPartition& p) { return Json::object(partition_members(p)); };
    return Json::object({{"effectivePartitionKey", location.effective_partition_key},
                         {"minInclusive", location.range.min_inclusive},
                         {"maxExclusive", location.range.max_exclusive},
                         {"partitions", json_array(location.partitions, partition_json)},
                         {"items", usage ? Json(usage->items) : Json()},
                         {"bytes", usage ? Json(usage->bytes) : Json()}});
}

ExitStatus run_locate(const Arguments& arguments) {
    arguments.require_exactly_one({container_option, partition_key_option});
    const bool as_json = wants_json(arguments);
    const PartitionKey key = read_key(arguments, key_argument);
    const Container container = open_source(arguments, FileUse::Import);
    const KeyLocation location = container.locate(key);
    std::optional<Usage> usage;
    if (arguments.has(container_option) || arguments.has(file_option)) usage = container.usage(location.range);

    if (as_json) {
        print_json(location_json(location, usage));
    } else {
        print(location_text(location, usage));
    }
    return ExitStatus::Done;
}

}  // namespace

Command partitions_command() {
    return {
        .name = "partitions",
        .summary = "List a container's physical partitions, with their ranges, items and bytes",
        .options = {data_option, container_option.required(), format_option},
        .examples = {"orrery partitions -c shop/events"},
        .run = run_partitions,
    };
}

Command locate_command() {
    return {
        .name = "locate",
        .summary = "Show where a partition key or a key prefix lives",
        .details =
            "It prints the service's hash of the key (the effective partition key) and the physical partitions\n"
            "that hold it. A full key has one; a prefix may span several.",
        .options = concatenate({{key_argument}, source_options(), {hash_version_option, report_format_option}}),
        .examples = {R"(orrery locate -c shop/events '["Contoso"]')",
                     R"(orrery locate --partition-key /city --partitions 8 '["redmond"]')"},
        .run = run_locate,
    };
}

}  // namespace orrery::cli
