#pragma once

// Declares the durations and clocks of std::chrono. In GCC's library, <chrono> also brings the
// calendar, and from version 13 the time zones and <format>, which are slow to compile.

#include <keel/core/config.hpp>

#include <version>

#if defined(__GLIBCXX__) && __has_include(<bits/chrono.h>)
#include <bits/chrono.h>
#else
#include <chrono>
#endif
