#include "tools/samples/events.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <string_view>

#include <fmt/core.h>

namespace orrery::samples {
namespace {

struct City {
    std::string_view country;
    std::string_view name;
};

constexpr std::array types{"view", "click", "search", "add-to-cart", "purchase", "sign-in", "review", "refund"};
constexpr std::array systems{"Android", "iOS", "Windows", "macOS", "Linux"};
constexpr std::size_t mobile_systems = 2;
constexpr std::array browsers{"Chrome", "Safari", "Edge", "Firefox"};
constexpr std::array tags{"sale", "new", "gift", "member", "trial", "bulk", "express", "referral"};
constexpr std::array words{"order", "delivery", "payment", "late",   "quick",   "parcel", "coupon",  "size",
                           "store", "pickup",   "colour",  "return", "invoice", "stock",  "support", "thanks"};
constexpr auto cities = std::to_array<City>({
    {"US", "Seattle"},
    {"GB", "London"},
    {"IN", "Pune"},
    {"US", "Austin"},
    {"DE", "München"},
    {"BR", "São Paulo"},
    {"JP", "Osaka"},
    {"FR", "Lyon"},
    {"KE", "Nairobi"},
    {"NO", "Oslo"},
});

constexpr std::size_t users_of_largest_tenant = 2000;
constexpr std::size_t users_of_smallest_tenant = 5;
constexpr std::size_t sessions_per_user = 8;
constexpr std::size_t words_per_note = 6;
constexpr std::chrono::seconds time_between_events{20};

/// SplitMix64's output function. No two numbers give the same result.
constexpr std::uint64_t scramble(std::uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
}

/// The standard distributions are not used, because they differ between standard libraries and the events must not.
class Random {
public:
    explicit Random(std::uint64_t seed) : state_(seed) {}

    std::size_t below(std::size_t limit) { return next() % limit; }

    /// Returns a number n below `limit`, with a probability proportional to 1 / (n + 1).
    std::size_t skewed_below(std::size_t limit) {
        const double fraction = std::ldexp(static_cast<double>(next() >> 11), -53);
        return std::min(static_cast<std::size_t>(std::pow(static_cast<double>(limit) + 1, fraction)), limit) - 1;
    }

    const auto& skewed_choice(const auto& choices) { return choices[skewed_below(choices.size())]; }

private:
    std::uint64_t next() { return scramble(state_ += 0x9E3779B97F4A7C15); }

    std::uint64_t state_;
};

std::string timestamp(std::uint64_t index) {
    using namespace std::chrono;
    const sys_seconds time = sys_days(2025y / January / 1) + time_between_events * static_cast<std::int64_t>(index);
    const year_month_day date(floor<days>(time));
    const hh_mm_ss clock(time - floor<days>(time));
    return fmt::format("{}-{:02}-{:02}T{:02}:{:02}:{:02}Z", int{date.year()}, unsigned{date.month()},
                       unsigned{date.day()}, clock.hours().count(), clock.minutes().count(), clock.seconds().count());
}

void append_action(std::uint64_t index, Random& random, std::string& json) {
    const char* type = random.skewed_choice(types);
    const std::size_t cents = random.below(100'000);
    const std::size_t quantity = 1 + random.skewed_below(10);
    // Not fmt::format_to: Clang names it differently from the GCC that built Debian's library, and cannot link it.
    json += fmt::format(R"(,"type":"{}","amount":{}.{:02},"quantity":{},"timestamp":"{}","page":"/products/{}")", type,
                        cents / 100, cents % 100, quantity, timestamp(index), 1 + random.skewed_below(10'000));
}

void append_client(Random session, std::string& json) {
    const std::size_t system = session.skewed_below(systems.size());
    const char* browser = session.skewed_choice(browsers);
    const City& city = session.skewed_choice(cities);
    json +=
        fmt::format(R"(,"device":{{"os":"{}","browser":"{}","mobile":{}}},"location":{{"country":"{}","city":"{}"}})",
                    systems[system], browser, system < mobile_systems, city.country, city.name);
}

void append_tags_and_note(Random& random, std::string& json) {
    json += R"(,"tags":[)";
    const std::size_t first = random.below(tags.size());
    for (std::size_t i = 0, count = random.below(4); i < count; ++i) {
        json.append(i == 0 ? "\"" : ",\"").append(tags[(first + 3 * i) % tags.size()]).append("\"");
    }
    json += R"(],"note":")";
    for (std::size_t i = 0; i < words_per_note; ++i) json.append(i == 0 ? "" : " ").append(random.skewed_choice(words));
    json += '"';
}

}  // namespace

Event make_event(std::uint64_t index, const EventOptions& options) {
    const std::uint64_t unique = scramble(scramble(options.seed) + index);
    Random random(unique);
    const std::size_t tenant = 1 + random.skewed_below(options.tenants);
    const std::size_t user = 1 + random.below(std::max(users_of_largest_tenant / tenant, users_of_smallest_tenant));
    const std::uint64_t session = scramble(scramble(scramble(tenant) + user) + random.below(sessions_per_user));

    Event event{.id = fmt::format("event-{}", index),
                .tenant_id = fmt::format("tenant-{}", tenant),
                .user_id = fmt::format("user-{}", user),
                .session_id = fmt::format("{:016x}", session)};
    event.json = fmt::format(R"({{"id":"{}","TenantId":"{}","UserId":"{}","SessionId":"{}","receipt":"R-{:016X}")",
                             event.id, event.tenant_id, event.user_id, event.session_id, unique);
    append_action(index, random, event.json);
    append_client(Random(session), event.json);
    append_tags_and_note(random, event.json);
    event.json += '}';
    return event;
}

}  // namespace orrery::samples
