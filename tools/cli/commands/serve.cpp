// The server is a program of its own, so that no other command has to load HTTP, TLS and JavaScript.

#include <cerrno>
#include <filesystem>
#include <system_error>

#include <unistd.h>

#include "tools/cli/arguments/serve_options.h"
#include "tools/cli/commands/commands.h"

namespace orrery::cli {
namespace {

ExitStatus become_server(const Arguments& arguments) {
    std::vector<std::string> words{std::filesystem::read_symlink("/proc/self/exe").replace_filename("orrery-serve")};
    for (const Option& option : serve_command().options) {
        if (!arguments.has(option)) continue;
        words.emplace_back(option.name);
        if (!option.value.empty()) words.push_back(arguments.get(option));
    }
    std::vector<char*> pointers;
    for (std::string& word : words) pointers.push_back(word.data());
    pointers.push_back(nullptr);
    execv(pointers.front(), pointers.data());
    throw std::system_error(errno, std::generic_category(), "cannot start the server, " + words.front());
}

}  // namespace

Command serve_command() {
    using namespace serve;
    return {
        .name = "serve",
        .summary = "Serve the Cosmos DB REST API, for applications that use its SDKs",
        .details =
            "It prints 'listening on URL' when it is ready, and stops on SIGTERM or Ctrl-C.\n"
            "A browser that opens the URL gets the data explorer.\n"
            "Any address but loopback needs a key of your own, and HTTPS or --allow-plain-http. An account that\n"
            "other users cannot read needs a key of your own too.",
        .options = {data_option,
                    in_memory_option,
                    seed_folder_option,
                    host_option,
                    port_option,
                    master_key_option,
                    https_option,
                    certificate_option,
                    private_key_option,
                    write_certificate_option,
                    allow_plain_http_option,
                    consistency_option,
                    no_quotas_option,
                    log_requests_option,
                    log_queries_option,
                    fail_on_fan_out_option,
                    query_timeout_option,
                    throttle_option,
                    default_physical_limit_option,
                    default_logical_limit_option},
        .examples = {"orrery serve --in-memory", "orrery serve --in-memory --seed tests/seed --log-requests",
                     "orrery serve --data shop-data --https --log-queries queries.jsonl"},
        .run = become_server,
    };
}

}  // namespace orrery::cli
