// orrery-serve is the program that `orrery serve` executes in place of itself.

#include <cstdlib>

#include <arpa/inet.h>

#include "tools/cli/arguments/serve_options.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/program.h"
#include "tools/cli/terminal/terminal.h"
#include "tools/server/http/server.h"
#include "tools/server/rest/gateway.h"

namespace orrery::cli::serve {
namespace {

constexpr std::uint16_t default_port = 8081;

std::string read_master_key(const Arguments& arguments) {
    const char* from_environment = std::getenv("ORRERY_KEY");
    const bool is_set = from_environment != nullptr && *from_environment != '\0';
    return arguments.find(master_key_option).value_or(std::string(is_set ? from_environment : rest::well_known_key));
}

/// This is decided before the server listens and without resolving names, so the only host name that counts is
/// localhost.
bool is_loopback(const std::string& host) {
    in_addr address{};
    const bool is_ipv4 = inet_pton(AF_INET, host.c_str(), &address) == 1;
    return is_ipv4 ? host.starts_with("127.") : host == "localhost" || host == "::1";
}

std::optional<http::Certificate> read_certificate(const Arguments& arguments) {
    if (const auto chain = arguments.find(certificate_option)) {
        return http::Certificate::read(*chain, arguments.find(private_key_option).value_or(*chain));
    }
    if (arguments.has(private_key_option)) throw UsageError("--private-key needs --certificate");
    if (!arguments.has(https_option) && !arguments.has(write_certificate_option)) return std::nullopt;
    return http::Certificate::generate();
}

Json read_container_settings(const Arguments& arguments) {
    const auto size = [&](const Option& option) {
        return arguments.has(option) ? Json(*arguments.size(option)) : Json();
    };
    const Json settings = Json::object({{"maxPhysicalPartitionBytes", size(default_physical_limit_option)},
                                        {"maxLogicalPartitionBytes", size(default_logical_limit_option)},
                                        {"throttle", arguments.has(throttle_option) ? Json(true) : Json()}});
    return settings.members().empty() ? Json() : settings;
}

ExitStatus run(const Arguments& arguments) {
    arguments.allow_at_most_one({data_option, in_memory_option});
    arguments.allow_at_most_one({certificate_option, write_certificate_option});
    http::ServerOptions listening;
    listening.address = arguments.find(host_option).value_or(listening.address);
    listening.port = static_cast<std::uint16_t>(arguments.integer(port_option, 0, UINT16_MAX).value_or(default_port));
    listening.tls = read_certificate(arguments);

    const std::string key = read_master_key(arguments);
    rest::Options options{.master_key = rest::MasterKey(key),
                          .is_https = listening.tls.has_value(),
                          .query_log = arguments.find(log_queries_option).value_or(""),
                          .fail_on_fan_out = arguments.has(fail_on_fan_out_option),
                          .container_settings = read_container_settings(arguments)};
    options.query_time_limit = arguments.duration(query_timeout_option).value_or(options.query_time_limit);
    if (key == rest::well_known_key && !is_loopback(listening.address)) {
        throw UsageError("everyone knows the emulator's key, so listening on " + listening.address +
                         " needs a --key of your own");
    }

    http::Server server(listening);
    const rest::Gateway gateway(
        arguments.has(in_memory_option) ? Account::in_memory() : Account::open(account_location(arguments)), options);
    if (const auto file = arguments.find(write_certificate_option)) listening.tls->write_chain(*file);
    print_text("listening on " + server.url());
    flush_output();
    server.run(std::cref(gateway));
    return ExitStatus::Done;
}

}  // namespace
}  // namespace orrery::cli::serve

int main(int argc, char** argv) {
    using namespace orrery::cli;
    Command command = serve_command();
    command.run = serve::run;
    return run_program([&] { return run_command(command, {argv + 1, argv + argc}); });
}
