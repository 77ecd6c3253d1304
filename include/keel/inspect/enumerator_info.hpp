#pragma once

#include <keel/core/config.hpp>

#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI {

/// One name of an enum, as a `cursor` lists it.
struct enumerator_info {
    std::string_view name;
    std::int64_t number = 0;
    std::string_view comment;
};

} // namespace keel::inline KEEL_ABI
