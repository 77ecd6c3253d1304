#pragma once

#include <keel/core/result.hpp>

#include <catch2/catch_test_macros.hpp>

#include <string>
#include <string_view>
#include <utility>

namespace support {

/// Whether the result has a value. If not, the next failed check shows the error.
inline bool succeeded(const keel::detail::outcome& outcome) {
    if (!outcome) {
        UNSCOPED_INFO(outcome.error().message());
    }
    return outcome.has_value();
}

/// Whether the result is an error of this code, whose message contains `text`.
inline bool refused(const keel::detail::outcome& outcome, keel::errc code, std::string_view text) {
    return !succeeded(outcome) && outcome.error().code() == code &&
           outcome.error().message().find(text) != std::string::npos;
}

inline void require_success(const keel::detail::outcome& outcome) {
    REQUIRE(succeeded(outcome));
}

/// The value. An error ends the test.
template <class T>
T value_of(keel::result<T> outcome) {
    require_success(outcome);
    return std::move(*outcome);
}

} // namespace support
