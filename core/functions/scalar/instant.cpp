#include "core/functions/scalar/instant.h"

#include <algorithm>

namespace orrery::functions {
namespace {

namespace chrono = std::chrono;
using std::int64_t;
using std::string_view;

constexpr std::size_t fraction_digits = 7;

constexpr string_view month_names[] = {"January", "February", "March",     "April",   "May",      "June",
                                       "July",    "August",   "September", "October", "November", "December"};
constexpr string_view day_names[] = {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"};

bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

bool take(string_view& text, char expected) {
    if (!text.starts_with(expected)) return false;
    text.remove_prefix(1);
    return true;
}

bool take_digits(string_view& text, std::size_t count, int64_t& number) {
    if (text.size() < count) return false;
    for (number = 0; count > 0; --count, text.remove_prefix(1)) {
        if (!is_digit(text.front())) return false;
        number = number * 10 + (text.front() - '0');
    }
    return true;
}

bool take_time_of_day(string_view& text, CalendarTime& time) {
    if (!(take_digits(text, 2, time.hour) && take(text, ':') && take_digits(text, 2, time.minute) && take(text, ':') &&
          take_digits(text, 2, time.second)))
        return false;
    if (!take(text, '.')) return true;
    auto count = static_cast<std::size_t>(std::find_if_not(text.begin(), text.end(), is_digit) - text.begin());
    if (count == 0 || count > fraction_digits) return false;
    take_digits(text, count, time.fraction);
    for (; count < fraction_digits; ++count) time.fraction *= 10;
    return true;
}

std::string padded(int64_t number, std::size_t width) {
    const std::string digits = std::to_string(number);
    return std::string(width - std::min(width, digits.size()), '0') + digits;
}

/// What `count` repeats of `letter` stand for in a format string.
std::optional<std::string> format_field(char letter, std::size_t count, const CalendarTime& time,
                                        chrono::weekday weekday) {
    const auto number = [&](int64_t value) { return padded(value, std::min<std::size_t>(count, 2)); };
    const auto name = [&](string_view full) { return std::string(count == 3 ? full.substr(0, 3) : full); };
    switch (letter) {
        case 'y': return padded(count <= 2 ? time.year % 100 : time.year, count);
        case 'M': return count <= 2 ? number(time.month) : name(month_names[time.month - 1]);
        case 'd': return count <= 2 ? number(time.day) : name(day_names[weekday.c_encoding()]);
        case 'H': return number(time.hour);
        case 'h': return number((time.hour + 11) % 12 + 1);
        case 'm': return number(time.minute);
        case 's': return number(time.second);
        case 't': return std::string(time.hour < 12 ? "AM" : "PM").substr(0, count);
        case 'K': return std::string(count, 'Z');
        case 'z': return count <= 2 ? '+' + number(0) : "+00:00";
        case 'f':
        case 'F': {
            if (count > fraction_digits) return std::nullopt;
            const std::string digits = padded(time.fraction, fraction_digits).substr(0, count);
            return letter == 'f' ? digits : digits.substr(0, digits.find_last_not_of('0') + 1);
        }
        case '%': return "";
        default: return std::string(count, letter);
    }
}

}  // namespace

std::optional<Instant> Instant::at(Ticks since_1970) {
    constexpr chrono::sys_days first = chrono::year(1) / 1 / 1;
    constexpr chrono::sys_days end = chrono::year(10'000) / 1 / 1;
    if (since_1970 < first.time_since_epoch() || since_1970 >= end.time_since_epoch()) return std::nullopt;
    return Instant(since_1970);
}

std::optional<Instant> Instant::of(const CalendarTime& time) {
    const auto in = [](int64_t field, int64_t least, int64_t most) { return field >= least && field <= most; };
    if (!(in(time.year, 1, 9999) && in(time.month, 1, 12) && in(time.day, 1, 31) && in(time.hour, 0, 23) &&
          in(time.minute, 0, 59) && in(time.second, 0, 59) && in(time.fraction, 0, Ticks::period::den - 1)))
        return std::nullopt;
    const auto date =
        chrono::year(static_cast<int>(time.year)) / static_cast<int>(time.month) / static_cast<int>(time.day);
    if (!date.ok()) return std::nullopt;
    return Instant(chrono::sys_days(date).time_since_epoch() + chrono::hours(time.hour) + chrono::minutes(time.minute) +
                   chrono::seconds(time.second) + Ticks(time.fraction));
}

std::optional<Instant> Instant::from(json::Value text) {
    if (!text.is_string()) return std::nullopt;
    string_view rest = text.as_string();
    CalendarTime time;
    if (!(take_digits(rest, 4, time.year) && take(rest, '-') && take_digits(rest, 2, time.month) && take(rest, '-') &&
          take_digits(rest, 2, time.day)))
        return std::nullopt;
    if ((take(rest, 'T') || take(rest, ' ')) && !take_time_of_day(rest, time)) return std::nullopt;
    take(rest, 'Z');
    return rest.empty() ? of(time) : std::nullopt;
}

CalendarTime Instant::calendar_time() const {
    const auto days = chrono::floor<chrono::days>(since_1970_);
    const chrono::year_month_day date{chrono::sys_days(days)};
    const chrono::hh_mm_ss clock(since_1970_ - days);
    return {.year = static_cast<int>(date.year()),
            .month = static_cast<unsigned>(date.month()),
            .day = static_cast<unsigned>(date.day()),
            .hour = clock.hours().count(),
            .minute = clock.minutes().count(),
            .second = clock.seconds().count(),
            .fraction = clock.subseconds().count()};
}

json::Value Instant::to_value(json::Arena& arena) const {
    const CalendarTime time = calendar_time();
    char text[] = "0000-00-00T00:00:00.0000000Z";
    const auto write_before = [&](std::size_t end, int64_t number) {
        for (; number > 0; number /= 10) text[--end] = static_cast<char>('0' + number % 10);
    };
    write_before(4, time.year);
    write_before(7, time.month);
    write_before(10, time.day);
    write_before(13, time.hour);
    write_before(16, time.minute);
    write_before(19, time.second);
    write_before(27, time.fraction);
    return arena.string(text);
}

std::optional<std::string> Instant::format(string_view pattern) const {
    const CalendarTime time = calendar_time();
    const chrono::weekday weekday(chrono::sys_days(chrono::floor<chrono::days>(since_1970_)));
    std::string out;
    char open_quote = 0;
    for (std::size_t count = 0; !pattern.empty(); pattern.remove_prefix(count)) {
        const char letter = pattern.front();
        count = 1;
        if (letter == '\\') {
            if (pattern.size() == 1) return std::nullopt;
            out += pattern[count++];
        } else if (open_quote != 0 && letter != open_quote) {
            out += letter;
        } else if (letter == '\'' || letter == '"') {
            open_quote = open_quote == 0 ? letter : '\0';
        } else {
            count = std::min(pattern.find_first_not_of(letter), pattern.size());
            const std::optional<std::string> field = format_field(letter, count, time, weekday);
            if (!field) return std::nullopt;
            out += *field;
        }
    }
    return open_quote == 0 ? std::optional(std::move(out)) : std::nullopt;
}

}  // namespace orrery::functions
