#include <ctime>
#include <thread>

#include <fmt/core.h>

#include "tools/cli/arguments/options.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/output/output.h"
#include "tools/cli/terminal/interrupt.h"
#include "tools/cli/terminal/terminal.h"

namespace orrery::cli {
namespace {

constexpr Option from_option{"--from", "START", "beginning (default), now, or a time such as 2026-01-31T12:00:00Z"};
constexpr Option all_versions_option{"--all-versions", "", "Every create, replace and delete; needs a --retention"};
constexpr Option follow_option{"--follow", "", "Wait for more changes until Ctrl-C", Occurs::AtMostOnce, "-f"};

constexpr std::chrono::milliseconds poll_interval{100};

/// Parses a time with its offset from UTC, or a date, which stands for midnight UTC.
std::chrono::system_clock::time_point parse_time(const std::string& text) {
    using namespace std::chrono;
    for (const char* layout : {"%Y-%m-%dT%H:%M:%S%z", "%Y-%m-%d"}) {
        std::tm time{};
        const char* end = strptime(text.c_str(), layout, &time);
        const year_month_day date = year(time.tm_year + 1900) / (time.tm_mon + 1) / time.tm_mday;
        if (end == nullptr || *end != '\0' || !date.ok() || date.year() < 1970y || date.year() > 2200y) continue;
        return sys_days(date) + hours(time.tm_hour) + minutes(time.tm_min) + seconds(time.tm_sec - time.tm_gmtoff);
    }
    throw UsageError(
        fmt::format("--from takes beginning, now, or a time such as 2026-01-31T12:00:00Z, not '{}'", text));
}

ChangeFeedOptions read_feed_options(const Arguments& arguments) {
    arguments.allow_at_most_one({from_option, continuation_option});
    const bool all_versions = arguments.has(all_versions_option);
    ChangeFeedOptions options{.continuation = arguments.find(continuation_option).value_or(""),
                              .partition_key = read_key(arguments),
                              .range = read_range(arguments)};
    options.page_size = arguments.integer(page_size_option, 1).value_or(options.page_size);
    if (all_versions) options.mode = ChangeFeedOptions::Mode::AllVersionsAndDeletes;

    const std::string start = arguments.find(from_option).value_or(all_versions ? "now" : "beginning");
    if (start == "now") {
        options.start = ChangeFeedOptions::Start::Now;
    } else if (start != "beginning") {
        options.start = ChangeFeedOptions::Start::Time;
        options.start_time = parse_time(start);
    }
    return options;
}

ExitStatus run_changes(const Arguments& arguments) {
    arguments.allow_at_most_one({follow_option, page_size_option});
    ChangeFeedOptions options = read_feed_options(arguments);
    RowPrinter printer(row_format(arguments, Format::JsonLines));
    const Container container = open_container(arguments);

    const Interrupt interrupt;
    double request_charge = 0;
    for (bool more = true; more && !interrupt.token().stop_requested();) {
        const ChangeFeedPage page = container.read_changes(options);
        for (const Json& change : page.changes) printer.add(change);
        printer.flush();
        options.continuation = page.continuation;
        request_charge += page.request_charge;
        more = arguments.has(follow_option) || (!page.changes.empty() && !arguments.has(page_size_option));
        if (more && page.changes.empty()) std::this_thread::sleep_for(poll_interval);
    }
    printer.finish();
    report_charge(arguments, request_charge);
    say("continuation: " + options.continuation);
    return ExitStatus::Done;
}

}  // namespace

Command changes_command() {
    return {
        .name = "changes",
        .summary = "Read a container's change feed",
        .details =
            "It prints the latest version of each item, in the order of their last writes, and then on standard\n"
            "error a token to go on from. --all-versions starts from now or from a token.",
        .options = {data_option, container_option.required(), from_option, continuation_option, all_versions_option,
                    key_prefix_option, range_option, follow_option, page_size_option.described("Stop after N changes"),
                    format_option.described("The default is jsonl"), stats_option},
        .examples = {R"(orrery changes -c shop/events --key '["Contoso"]' --from now --follow)"},
        .run = run_changes,
    };
}

}  // namespace orrery::cli
