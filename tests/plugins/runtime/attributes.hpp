#pragma once

#include <string_view>

/// An attribute that the plugin gives and the host reads.
struct Units {
    std::string_view name;
};
