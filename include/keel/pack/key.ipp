#pragma once

#include <keel/pack/key.hpp>

#include <keel/pack/key_rules.hpp>

#include <cstddef>
#include <utility>

namespace keel::inline KEEL_ABI {

result<std::string> normal_key(std::string_view given) {
    if (detail::fault_of_key(given).empty()) {
        return std::string{given};
    }
    if (given.starts_with('/') || given.starts_with('\\')) {
        return detail::bad_key(given, detail::fault_of_key("/"));
    }
    std::string key;
    for (std::size_t start = 0, end = 0; start < given.size(); start = end + 1) {
        for (end = start; end < given.size() && given[end] != '/' && given[end] != '\\';) {
            ++end;
        }
        if (const std::string_view name = given.substr(start, end - start); name == "..") {
            if (key.empty()) {
                return detail::bad_key(given, detail::fault_of_key(name));
            }
            const std::size_t slash = key.rfind('/');
            key.erase(slash == std::string::npos ? 0 : slash);
        } else if (!name.empty() && name != ".") {
            key += key.empty() ? "" : "/";
            key += name;
        }
    }
    if (const std::string_view fault = detail::fault_of_key(key); !fault.empty()) {
        return detail::bad_key(given, fault);
    }
    return key;
}

std::string detail::normal_key_or_given(std::string_view given) {
    result<std::string> normal = normal_key(given);
    return normal ? std::move(*normal) : std::string{given};
}

} // namespace keel::inline KEEL_ABI
