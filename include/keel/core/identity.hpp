#pragma once

#include <keel/core/config.hpp>
#include <keel/core/hash.hpp>
#include <keel/core/names.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Only its address matters: it tells one executable or shared library from another.
KEEL_PER_MODULE inline char this_module = 0;

/// Stands for one C++ type, without RTTI. Within a module each type has one of these, so the
/// address decides, and two files' unnamed-namespace classes stay apart though they share a name.
/// A plugin has copies of its own, so between modules the name decides.
struct type_identity {
    std::uint64_t id;
    std::string_view name;
    const char* home;
    bool is_local; // the name means nothing outside its own file or function

    constexpr explicit type_identity(std::string_view qualified_name,
                                     std::uint64_t parent_id = 0) noexcept
        : id(hash_name(qualified_name, parent_id)), name(qualified_name), home(&this_module),
          is_local(mentions("{anonymous}") || mentions("(anonymous ") || mentions("`anonymous") ||
                   mentions(")::")) {}

    friend bool operator==(const type_identity& left, const type_identity& right) noexcept {
        return &left == &right ||
               (left.id == right.id && left.home != right.home && !left.is_local);
    }

private:
    [[nodiscard]] constexpr bool mentions(std::string_view part) const noexcept {
        // Not find(): under UBSan, GCC 12 cannot compare its pointers with null at compile time.
        for (std::size_t start = 0; start + part.size() <= name.size(); ++start) {
            if (name[start] == part[0] && name.substr(start, part.size()) == part) {
                return true;
            }
        }
        return false;
    }
};

template <class T>
inline constexpr type_identity identity_of{type_name<T>};

} // namespace keel::inline KEEL_ABI::detail
