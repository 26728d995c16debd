// orrery-serve is the program that `orrery serve` executes in place of itself.

#include <cstdlib>

#include <arpa/inet.h>
#include <fmt/core.h>

#include "tools/cli/arguments/account_access.h"
#include "tools/cli/arguments/serve_options.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/program.h"
#include "tools/cli/terminal/terminal.h"
#include "tools/server/explorer/explorer.h"
#include "tools/server/harness/request_log.h"
#include "tools/server/harness/seed.h"
#include "tools/server/http/kept_certificate.h"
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

/// A cluster is private if its URI has credentials.
bool is_private(const std::string& location) {
    return is_cluster(location) ? location.find('@') != std::string::npos : access_of_others(location) == Access::None;
}

/// Refuses to serve under the emulator's key to anyone who could not read the account anyway.
void check_open_to_all(const Arguments& arguments, const std::string& address) {
    const auto refuse = [](const std::string& what) {
        throw UsageError("everyone knows the emulator's key, so " + what + " needs a --key of your own");
    };
    if (!is_loopback(address)) refuse("listening on " + address);
    if (!arguments.has(in_memory_option) && is_private(account_location(arguments))) {
        refuse("an account that other users cannot read");
    }
}

/// The user's lasting certificate, or one for this run if there is nowhere to keep it.
http::Certificate self_signed_certificate() {
    try {
        const auto kept = http::KeptCertificate::open(http::KeptCertificate::default_folder());
        if (!kept.why_replaced.empty()) say("warning: the certificate is a new one, because " + kept.why_replaced);
        say("clients must trust the certificate in " + kept.public_file.string());
        return kept.certificate;
    } catch (const Error& error) {
        say("warning: " + std::string(error.what()) + "; this one lasts only until the server stops");
        return http::Certificate::generate();
    }
}

http::Certificate read_certificate(const Arguments& arguments) {
    const auto chain = arguments.find(certificate_option);
    if (!chain) return self_signed_certificate();
    return http::Certificate::read(*chain, arguments.find(private_key_option).value_or(*chain));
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

std::optional<rest::Consistency> read_consistency(const Arguments& arguments) try {
    if (!arguments.has(consistency_option)) return std::nullopt;
    return rest::parse_consistency(arguments.get(consistency_option));
} catch (const Error& error) {
    throw UsageError("--consistency: " + error.message());
}

std::optional<Account> open_if_present(const Arguments& arguments) try {
    return open_account(arguments, IfMissing::Refuse);
} catch (const Error& error) {
    if (error.status() != Status::NotFound) throw;
    return std::nullopt;
}

/// Opens the account and plants its seed. A seed that is refused leaves no new account behind.
Account prepare_account(const Arguments& arguments, rest::Options& options) {
    const bool is_in_memory = arguments.has(in_memory_option);
    std::optional<Account> account;
    harness::Seed seed;
    if (const auto folder = arguments.find(seed_folder_option)) {
        if (!is_in_memory) account = open_if_present(arguments);
        seed = harness::Seed(*folder, account, options);
    }
    if (!account) account = is_in_memory ? Account::in_memory() : open_account(arguments, IfMissing::Create);
    seed.plant(*account);
    if (is_in_memory) options.refill = std::bind_front(&harness::Seed::plant, std::move(seed));
    return *account;
}

/// An open explorer asks for news every second, which would bury the application's requests.
void log_unless_from_explorer(const http::Request& request, const http::Response& response,
                              std::chrono::nanoseconds duration) {
    if (!explorer::Explorer::owns(request)) harness::log_request(request, response, duration);
}

ExitStatus run(const Arguments& arguments) {
    arguments.allow_at_most_one({data_option, in_memory_option});
    arguments.allow_at_most_one({certificate_option, write_certificate_option});
    http::ServerOptions listening;
    listening.address = arguments.find(host_option).value_or(listening.address);
    listening.port = static_cast<std::uint16_t>(arguments.integer(port_option, 0, UINT16_MAX).value_or(default_port));
    if (arguments.has(private_key_option) && !arguments.has(certificate_option)) {
        throw UsageError("--private-key needs --certificate");
    }
    const bool is_https =
        arguments.has(https_option) || arguments.has(certificate_option) || arguments.has(write_certificate_option);

    const std::string key = read_master_key(arguments);
    rest::Options options{.master_key = rest::MasterKey(key),
                          .is_https = is_https,
                          .query_log = arguments.find(log_queries_option).value_or(""),
                          .fail_on_fan_out = arguments.has(fail_on_fan_out_option),
                          .container_settings = read_container_settings(arguments)};
    options.query_time_limit = arguments.duration(query_timeout_option).value_or(options.query_time_limit);
    options.consistency = read_consistency(arguments).value_or(options.consistency);
    options.has_quotas = !arguments.has(no_quotas_option);
    const bool is_unprotected = key == rest::well_known_key;
    if (is_unprotected) check_open_to_all(arguments, listening.address);
    if (!is_https && !is_loopback(listening.address) && !arguments.has(allow_plain_http_option)) {
        throw UsageError("plain HTTP on " + listening.address +
                         " would show items and tokens to the network: give --https, or --allow-plain-http");
    }

    if (arguments.has(log_requests_option)) listening.observer = log_unless_from_explorer;

    if (is_https) listening.tls = read_certificate(arguments);
    http::Server server(listening);
    const Account account = prepare_account(arguments, options);
    const rest::Gateway gateway(account, std::move(options));
    const explorer::Explorer explorer(gateway, server.is_loopback());
    if (const auto file = arguments.find(write_certificate_option)) listening.tls->write_chain(*file);
    if (is_unprotected && !arguments.has(in_memory_option)) {
        say("warning: under the emulator's key, every user of this machine can read and change the account");
    }
    print_text("listening on " + server.url());
    flush_output();
    say(fmt::format("the data explorer is at {}{}", server.url(), explorer::page_path));
    server.run(std::cref(explorer));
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
