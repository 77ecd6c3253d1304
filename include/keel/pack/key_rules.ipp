#pragma once

#include <keel/pack/key_rules.hpp>

#include <keel/core/text.hpp>

#include <array>

namespace keel::inline KEEL_ABI::detail {

/// In bytes, between two slashes. It is the most that the usual file systems of Linux store.
inline constexpr std::size_t longest_file_name = 255;

/// For each byte, whether it is an ASCII character that a name may have.
inline constexpr std::array<bool, 256> plain_in_name = [] {
    std::array<bool, 256> table{};
    for (std::size_t byte = ' '; byte < 0x7F; ++byte) {
        table[byte] = true;
    }
    for (const char reserved : std::string_view{R"(<>:"|?*\/)"}) {
        table[static_cast<unsigned char>(reserved)] = false;
    }
    return table;
}();

/// Compares ASCII text without case. `lower` is in lower case.
inline bool equals_ignoring_case(std::string_view text, std::string_view lower) noexcept {
    if (text.size() != lower.size()) {
        return false;
    }
    for (std::size_t index = 0; index < text.size(); ++index) {
        const char letter = text[index];
        if ((letter >= 'A' && letter <= 'Z' ? letter + 0x20 : letter) != lower[index]) {
            return false;
        }
    }
    return true;
}

/// Whether Windows takes a file of this name for a device.
inline bool is_device_name(std::string_view name) noexcept {
    // The first three letters rule out nearly every name.
    const std::string_view prefix = name.substr(0, 3);
    const auto begins = [&](std::string_view start) { return equals_ignoring_case(prefix, start); };
    const bool is_port = begins("com") || begins("lpt");
    if (!is_port && !begins("con") && !begins("prn") && !begins("aux") && !begins("nul")) {
        return false;
    }
    std::string_view stem = name.substr(0, name.find('.'));
    while (stem.ends_with(' ')) {
        stem.remove_suffix(1);
    }
    if (is_port) {
        const std::string_view port = stem.substr(3); // a superscript digit counts too
        return (port.size() == 1 && port[0] >= '1' && port[0] <= '9') || port == "\xC2\xB9" ||
               port == "\xC2\xB2" || port == "\xC2\xB3";
    }
    return stem.size() == 3 || equals_ignoring_case(stem, "conin$") ||
           equals_ignoring_case(stem, "conout$");
}

/// Why one name between slashes cannot be part of a key. Empty if it can. Its first `plain` bytes
/// are known to be `plain_in_name`.
inline std::string_view fault_of_name(std::string_view name, std::size_t plain) noexcept {
    if (name == "..") {
        return "it leads out of its folder";
    }
    if (name.empty() || name.back() == '.' || name.back() == ' ') {
        return name.empty() ? "a name in it is empty"
                            : "a name in it ends in a dot or a space, which Windows would drop";
    }
    if (is_device_name(name)) {
        return "a name in it is that of a device on Windows";
    }
    if (name.size() > longest_file_name) {
        return "a name in it is longer than 255 bytes";
    }
    for (name.remove_prefix(plain); !name.empty();) {
        const auto lead = static_cast<unsigned char>(name[0]);
        if (plain_in_name[lead]) [[likely]] {
            name.remove_prefix(1);
        } else if (const char32_t code = take_character(name); code == 0 && lead != 0) {
            return "it is not UTF-8";
        } else if (is_control(code)) {
            return "it has a control character";
        } else if (lead < 0x80) {
            return R"(it has one of < > : " | ? * \, which Windows cannot store)";
        }
    }
    return {};
}

std::string_view fault_of_key(std::string_view key) noexcept {
    if (key.size() > longest_key || key.starts_with('/')) {
        return key.starts_with('/') ? "it starts with a slash; keys are relative"
                                    : "it is longer than 4,096 bytes";
    }
    for (std::size_t start = 0, end = 0; start <= key.size(); start = end + 1) {
        end = start;
        while (end < key.size() && plain_in_name[static_cast<unsigned char>(key[end])]) {
            ++end;
        }
        const std::size_t plain = end - start;
        while (end < key.size() && key[end] != '/') {
            ++end;
        }
        if (const std::string_view fault = fault_of_name(key.substr(start, end - start), plain);
            !fault.empty()) {
            return fault;
        }
    }
    return {};
}

error bad_key(std::string_view key, std::string_view fault) {
    constexpr std::size_t most_shown = 200;
    std::size_t shown = most_shown;
    while (shown < key.size() && shown > most_shown - 3 && (key[shown] & 0xC0) == 0x80) {
        --shown; // do not cut a character in two
    }
    return make_error(errc::bad_path, {"\"", key.substr(0, shown), "\" is not a key: ", fault});
}

} // namespace keel::inline KEEL_ABI::detail
