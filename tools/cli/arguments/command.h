#pragma once

// A command is a description of its options and a function. To add one, define it in a file under commands/ and name
// it in commands.h.

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace orrery::cli {

enum class ExitStatus : std::uint8_t {
    Done = 0,
    Refused = 1,  ///< The command was understood but failed. Any exception but a UsageError gives this.
    BadUsage = 2,
};

/// The command line itself is at fault.
class UsageError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

enum class Occurs : std::uint8_t { AtMostOnce, Once, AnyNumber, AtLeastOnce };

struct Option {
    std::string_view name;   ///< "--key", or "SQL" for a positional argument.
    std::string_view value;  ///< What the help calls a named option's value; empty for a flag.
    std::string_view help;
    Occurs occurs = Occurs::AtMostOnce;
    std::string_view short_name{};  ///< Such as "-c".

    constexpr bool is_positional() const { return !name.starts_with('-'); }
    constexpr bool is_required() const { return occurs == Occurs::Once || occurs == Occurs::AtLeastOnce; }
    constexpr bool repeats() const { return occurs == Occurs::AnyNumber || occurs == Occurs::AtLeastOnce; }

    constexpr Option required() const { return {name, value, help, Occurs::Once, short_name}; }
    constexpr Option described(std::string_view other_help) const {
        return {name, value, other_help, occurs, short_name};
    }
};

/// What was given on the command line. Each accessor throws UsageError for a value that is not of its kind.
class Arguments {
public:
    void set(const Option& option, std::vector<std::string> values) { values_[option.name] = std::move(values); }

    bool has(const Option& option) const { return values_.contains(option.name); }
    std::vector<std::string> all(const Option& option) const;
    std::optional<std::string> find(const Option& option) const;
    /// Throws UsageError if the option was not given.
    const std::string& get(const Option& option) const;

    std::optional<std::int64_t> integer(const Option& option, std::int64_t least = 0,
                                        std::int64_t most = std::numeric_limits<std::int64_t>::max()) const;
    /// A positive number of bytes, such as "4096", "512KB" or "1.5GB". A kilobyte is 1,024 bytes.
    std::optional<std::uint64_t> size(const Option& option) const;
    /// A positive time such as "250ms", "30s", "5m", "2h" or "7d". A bare number is seconds.
    std::optional<std::chrono::milliseconds> duration(const Option& option) const;
    /// The position of the value among `choices`.
    std::optional<std::size_t> choice(const Option& option, std::initializer_list<std::string_view> choices) const;

    /// These throw UsageError if more than one of `options` was given. The second also throws if none was.
    void allow_at_most_one(std::initializer_list<Option> options) const;
    void require_exactly_one(std::initializer_list<Option> options) const;
    /// Throws UsageError if `option` was given together with any of `others`.
    void exclude(const Option& option, const std::vector<Option>& others) const;

private:
    std::map<std::string_view, std::vector<std::string>> values_;
};

struct Command {
    std::string_view name;
    std::string_view summary;    ///< One line, for the list of commands.
    std::string_view details{};  ///< Follows the summary in the command's own help.
    std::vector<Option> options;
    std::vector<std::string_view> examples;  ///< Each is one line.
    ExitStatus (*run)(const Arguments&);
};

/// Joins lists of options, for commands that share some.
std::vector<Option> concatenate(std::initializer_list<std::vector<Option>> lists);

/// Parses `words`, which follow the command's name. If they ask for help, prints it and returns nothing.
std::optional<Arguments> parse_arguments(const Command& command, const std::vector<std::string>& words);

}  // namespace orrery::cli
