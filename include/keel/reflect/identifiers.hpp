#pragma once

#include <keel/core/config.hpp>
#include <keel/core/names.hpp>

#include <cstddef>
#include <string_view>
#include <type_traits>

// Finds the C++ name of a member: `&Door::speed_` gives "speed_".
//
// MSVC prints a pointer to a data member as `pointer-to-member(0x0)`, with no name. Every compiler
// prints the name in the address of a member of a variable, so keel declares a variable that it
// never defines, and prints an address in that. GCC alone cannot get there from a pointer to a
// member, which it turns into an offset. It prints the pointer's name instead.

#if defined(__clang__) || defined(_MSC_VER)
#define KEEL_PRINTS_MEMBER_POINTERS 0
#else
#define KEEL_PRINTS_MEMBER_POINTERS 1
#endif

#if defined(__clang__)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wundefined-internal"
#pragma clang diagnostic ignored "-Wundefined-var-template"
#pragma clang diagnostic ignored "-Wnon-virtual-dtor"
#endif

namespace keel::spelling {

/// Contains a Class. An undefined variable cannot be of a class from an unnamed namespace, but it
/// can be of this.
template <class Class>
struct container_of {
    Class object;
};

/// An abstract class cannot be a member, so it is a base.
template <class Class>
    requires std::is_abstract_v<Class>
struct container_of<Class> : Class {};

template <class Class>
extern container_of<Class> undefined;

/// An object that does not exist. Only the addresses of its members may be used, at compile time.
template <class Class>
constexpr Class& undefined_object() noexcept {
    if constexpr (std::is_abstract_v<Class>) {
        return undefined<Class>;
    } else {
        return undefined<Class>.object;
    }
}

#if defined(__clang__)
/// Before version 18, Clang takes a member's address as a template argument only inside a struct.
template <class Member>
struct address_of {
    Member* address;
};
#else
template <class Member>
using address_of = Member*;
#endif

/// A function's signature. One is made for each field, and a `string_view` compiles more slowly.
struct signature_text {
    const char* letters;
    std::size_t size;
};

/// A function whose signature holds the Address. Without the Class, MSVC may reuse the signature
/// that it made for a member of another class.
template <class Class, auto Address>
constexpr signature_text spell_address() noexcept {
    return {KEEL_SIGNATURE, sizeof(KEEL_SIGNATURE) - 1};
}

/// Its members' names are known, so it shows whether keel reads names correctly.
struct member_probe {
    int known;
    void function(int) const;
};

} // namespace keel::spelling

namespace keel::inline KEEL_ABI::detail {

using spelling::address_of;
using spelling::spell_address;
using spelling::undefined_object;

/// How many characters follow the member's name in such a signature.
inline constexpr std::size_t after_address = [] {
    const spelling::signature_text probe =
        spell_address<spelling::member_probe,
                      address_of<int>{&undefined_object<spelling::member_probe>().known}>();
    return signature_margins{{probe.letters, probe.size}, "known"}.after;
}();

/// The name of the member in a signature from `spell_address`.
constexpr std::string_view identifier_in_address(spelling::signature_text signature) noexcept {
    return last_identifier(signature.letters, signature.size - after_address);
}

/// The C++ name of a data member or a member function.
template <auto Pointer>
KEEL_PER_MODULE inline constexpr std::string_view identifier_of =
    member_identifier(value_margins.cut(spell<Pointer>()));

#if KEEL_PRINTS_MEMBER_POINTERS
/// The name of the member in a signature that ends as `[with auto Pointer = &Door::speed_]`.
constexpr std::string_view identifier_in_pointer(const char* letters, std::size_t size) noexcept {
    const std::size_t end = size - 1;
    const bool is_plain = letters[end - 1] != ')' && letters[end - 1] != '>';
    return is_plain ? last_identifier(letters, end) : member_identifier({letters, end});
}
#else
template <class Member, class Class, Member Class::* Pointer>
    requires(!std::is_function_v<Member>)
KEEL_PER_MODULE inline constexpr std::string_view identifier_of<Pointer> = identifier_in_address(
    spell_address<Class,
                  address_of<Member>{__builtin_addressof(undefined_object<Class>().*Pointer)}>());
#endif

static_assert(identifier_of<&spelling::member_probe::known> == "known" &&
                  identifier_of<&spelling::member_probe::function> == "function",
              "keel: this compiler spells members' names in a way that keel cannot read");

} // namespace keel::inline KEEL_ABI::detail

#if defined(__clang__)
#pragma clang diagnostic pop
#endif
