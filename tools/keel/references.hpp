#pragma once

#include <keel/core/text.hpp>
#include <keel/object/link_state.hpp>
#include <keel/pack/key.hpp>
#include <keel/wire/far_slot.hpp>

#include <cstddef>
#include <string>
#include <string_view>

// The ways in which one file names another, and where the key stands in each.

namespace tool {

/// What names a file. An `unwire` is an instance's override that removes a wire between files.
enum class reference_kind { asset, prefab, link, wire, unwire };

inline std::string_view to_string(reference_kind kind) noexcept {
    switch (kind) {
    case reference_kind::asset:
        return "asset";
    case reference_kind::prefab:
        return "prefab";
    case reference_kind::link:
        return "link";
    default:
        return "wire";
    }
}

/// The key in a string of this kind, as a part of that string. It is empty if there is none.
inline std::string_view key_in(reference_kind kind, std::string_view text) noexcept {
    namespace detail = keel::detail;
    switch (kind) {
    case reference_kind::link:
        return detail::split_address(text).key;
    case reference_kind::wire:
        return detail::split_address(detail::far_name::of(text).address).key;
    case reference_kind::unwire: {
        const std::size_t start = text.find("$unwire(");
        return start == std::string_view::npos ? std::string_view{}
                                               : key_in(reference_kind::wire, text.substr(start));
    }
    default:
        return text;
    }
}

/// One string of a document that names a file.
struct reference {
    reference_kind kind;
    /// The string itself, which may be changed.
    std::string* text;
    /// The object that has it, or null for the root value.
    const keel::any_object* owner = nullptr;
    /// Where it is in that, as in `doors[2]`. For a wire it is the signal.
    std::string path = {};

    [[nodiscard]] std::string key() const {
        return keel::detail::normal_key_or_given(key_in(kind, *text));
    }

    [[nodiscard]] bool names_object() const noexcept {
        return kind == reference_kind::link || kind == reference_kind::wire;
    }

    /// The id, if it `names_object`.
    [[nodiscard]] std::string_view id() const noexcept {
        namespace detail = keel::detail;
        const std::string_view address =
            kind == reference_kind::wire ? detail::far_name::of(*text).address : *text;
        return names_object() ? detail::split_address(address).id : std::string_view{};
    }

    /// The key, and then the id if there is one: `cellar.keel:door`.
    [[nodiscard]] std::string target() const {
        return keel::detail::concatenate({key(), names_object() ? ":" : "", id()});
    }
};

} // namespace tool
