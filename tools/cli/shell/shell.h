#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "tools/cli/arguments/options.h"
#include "tools/cli/output/output.h"
#include "tools/cli/shell/completion.h"

namespace orrery::cli {

/// Runs the queries and dot commands in lines of input, wherever those come from. A failure is reported, and the shell
/// goes on.
class Shell {
public:
    /// Opens the items that `arguments` name, if they name any. The arguments must outlive the shell.
    explicit Shell(const Arguments& arguments);

    /// Takes the next line, with its line break, and runs any statement that the line completes. Throws if a query
    /// grows past the size limit, because the start of the next query cannot then be found.
    void feed(std::string_view line);
    /// Runs a last query that lacks its `;`.
    void finish();
    void discard_unfinished_query() { unfinished_.clear(); }

    bool has_unfinished_query() const;
    bool has_quit() const { return has_quit_; }
    bool has_failed() const { return has_failed_; }
    std::string prompt() const;
    Completions complete(std::string_view line);

private:
    struct DotCommand {
        std::string_view name;
        std::string_view argument;
        std::string_view help;
        void (*run)(Shell& shell, const std::string& argument);
    };
    static std::span<const DotCommand> dot_commands();

    void run_dot_command(std::string_view line);
    void run_finished_queries();
    void run_query(std::string_view sql);
    void attempt(const std::function<void()>& action);

    void use(const std::string& name);
    void bind(Parameter parameter);
    void explain(std::string_view sql) const;
    std::vector<std::string> container_names() const;
    const Container& container() const;

    const Arguments& arguments_;
    Format format_;
    Parameters parameters_;
    QueryOptions options_;
    std::string name_ = "orrery";
    std::optional<Container> container_;
    std::optional<PropertySample> properties_;  ///< Sampled from the container on first use.
    std::string unfinished_;
    std::string last_query_;
    bool has_quit_ = false;
    bool has_failed_ = false;
};

}  // namespace orrery::cli
