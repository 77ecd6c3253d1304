#pragma once

#include <keel/json/spelling.hpp>

#include <keel/core/text.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

std::string key_of_field(std::string_view name) {
    return name.starts_with('$') ? concatenate({"$", name}) : std::string{name};
}

bool is_insertion(std::string_view name) noexcept {
    if (!name.ends_with(']')) {
        return false;
    }
    std::size_t bracket = 0;
    bool is_quoted = false;
    for (std::size_t index = 0; index < name.size(); ++index) {
        if (is_quoted && name[index] == '\\') {
            ++index;
        } else if (name[index] == '"') {
            is_quoted = !is_quoted;
        } else if (!is_quoted && name[index] == '[') {
            bracket = index;
        }
    }
    const std::string_view last = name.substr(bracket);
    return last == "[end]" || last == "[first]" || last.starts_with("[after ");
}

std::string numbered_key(std::string name, name_counts& uses) {
    for (std::size_t use = ++uses[name]; use != 1; use = ++uses[name]) {
        name += concatenate({"#", use});
    }
    return name;
}

std::string join_first_names(std::size_t count, std::size_t most,
                             function_ref<std::string_view(std::size_t index)> name_at) {
    std::string joined;
    for (std::size_t index = 0; index < count && index <= most; ++index) {
        joined += index == 0 ? "" : ", ";
        joined += index == most ? "..." : name_at(index);
    }
    return joined;
}

type_code code_named(std::string_view name, type_code first, type_code last) noexcept {
    for (auto code = static_cast<std::uint8_t>(first); code <= static_cast<std::uint8_t>(last);
         ++code) {
        if (name_of(type_code{code}) == name) {
            return type_code{code};
        }
    }
    return {};
}

} // namespace keel::inline KEEL_ABI::detail
