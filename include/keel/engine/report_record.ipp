#pragma once

#include <keel/engine/report_record.hpp>

#include <keel/core/clock.hpp>
#include <keel/core/text.hpp>
#include <keel/engine/label.hpp>

#include <array>
#include <cstdint>
#include <cstdio>

namespace keel::inline KEEL_ABI {
namespace detail {

/// A day of the Gregorian calendar. Months and days count from 1.
struct calendar_date {
    int year = 1970;
    int month = 1;
    int day = 1;
};

/// The date that is this many days after the start of 1970. A `report_time` is within 300 years of
/// that, so it can step through the months.
inline calendar_date date_of_day(std::int64_t days) noexcept {
    const auto length_of = [](const calendar_date& date) {
        constexpr int lengths[]{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
        const bool is_leap = date.year % 4 == 0 && (date.year % 100 != 0 || date.year % 400 == 0);
        return lengths[date.month - 1] + (date.month == 2 && is_leap ? 1 : 0);
    };
    calendar_date date;
    for (; days < 0; days += 146'097) { // the days of 400 years
        date.year -= 400;
    }
    while (days >= length_of(date)) {
        days -= length_of(date);
        date.year += date.month / 12;
        date.month = (date.month % 12) + 1;
    }
    date.day += static_cast<int>(days);
    return date;
}

} // namespace detail

report_place::report_place(const std::source_location& place)
    : file_(place.file_name()), function_(place.function_name()), line_(place.line()),
      column_(place.column()) {}

report_time::report_time() noexcept : report_time(std::chrono::system_clock::now()) {}

std::string report_record::code_text() const {
    std::array<char, 16> number{};
    std::snprintf(number.data(), number.size(), code.value() < 0 ? "0x%08X" : "%u",
                  static_cast<unsigned>(code.value()));
    return code ? detail::concatenate({detail::trimmed(code.message()), " (",
                                       code.category().name(), " ", number.data(), ")"})
                : "";
}

std::string report_record::time_text() const {
    constexpr std::int64_t day_length = 86'400'000'000'000;
    const std::int64_t rest = time.nanoseconds() % day_length;
    const detail::calendar_date date =
        detail::date_of_day((time.nanoseconds() / day_length) - (rest < 0 ? 1 : 0));
    const auto since = static_cast<unsigned>((rest < 0 ? rest + day_length : rest) / 1'000'000);
    std::array<char, 64> text{};
    std::snprintf(text.data(), text.size(), "%04d-%02d-%02d %02u:%02u:%02u.%03uZ", date.year,
                  date.month, date.day, since / 3'600'000, since / 60'000 % 60, since / 1000 % 60,
                  since % 1000);
    return text.data();
}

std::string report_record::text() const {
    std::string lines =
        detail::printable(detail::concatenate(
            {place.file_name(), ":", place.line(), ": ", to_string(level), ": ", message})) +
        '\n';
    const auto add = [&lines](std::string_view start, const std::string& rest) {
        lines += rest.empty() ? "" : detail::concatenate({start, detail::printable(rest), "\n"});
    };
    add("  code: ", code_text());
    add("  function: ", place.function_name());
    add("  object: ", detail::labelled(class_name, label));
    for (const field& each : fields) {
        add("    ", detail::concatenate({each.name, " = ", each.value}));
    }
    return lines;
}

void detail::print_report(const report_record& record) {
    std::fputs(record.text().c_str(), stderr);
    std::fflush(stderr);
}

} // namespace keel::inline KEEL_ABI
