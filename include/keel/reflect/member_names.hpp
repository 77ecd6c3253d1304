#pragma once

#include <keel/core/config.hpp>
#include <keel/core/names.hpp>
#include <keel/reflect/description.hpp>
#include <keel/reflect/listed_parts.hpp>

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

// Finds by name a member that a description leaves out. Clang can list any class's members, through
// a built-in function that prints them by calls to a function like printf.

namespace keel::inline KEEL_ABI::detail {

/// A member's name, in a form that a compiler's message shows.
struct member_name {
    char letters[48] = {};
};

/// What a scan of a class found.
struct member_scan {
    /// False if the scan cannot be trusted, as for a class with an anonymous union.
    bool is_sure = false;
    /// A member that no entry accounts for, or empty.
    member_name left_out = {};
};

#if defined(__clang__) && __clang_major__ >= 15

/// Stands in for printf in a call of `__builtin_dump_struct`, which calls it once for each line
/// that it would print. It compares the members in those lines with the listed ones.
class member_scanner {
public:
    constexpr explicit member_scanner(std::span<listed_part> listed) noexcept : listed_(listed) {}

    /// " {", "}" after any indent, or the name of the whole class.
    constexpr void operator()(const char* format, const char* = nullptr) noexcept {
        if (format[1] == '{') {
            ++depth_;
        } else if (format[0] == '}' || format[2] == '}') {
            --depth_;
            skipped_at_ = skipped_at_ == depth_ ? 0 : skipped_at_;
            member_at_ = member_at_ == depth_ ? 0 : member_at_;
        }
    }

    /// A base, whose members follow.
    constexpr void operator()(const char*, const char*, const char* type) noexcept {
        if (skipped_at_ == 0 && member_at_ == 0 && is_accounted_for(type)) {
            skipped_at_ = depth_;
        }
    }

    /// A member that is a plain struct, whose members follow.
    constexpr void operator()(const char*, const char*, const char*, const char* name) noexcept {
        if (skipped_at_ == 0 && member_at_ == 0) {
            begin_member(name);
            member_at_ = depth_;
        }
    }

    /// Any other member: itself if printf could print it, and otherwise its address.
    template <class Value>
    constexpr void operator()(const char*, const char*, const char*, const char* name,
                              Value&& value) noexcept {
        if (skipped_at_ != 0) {
            return;
        }
        if constexpr (std::is_lvalue_reference_v<Value>) {
            take(name, static_cast<const volatile void*>(__builtin_addressof(value)),
                 sizeof(value)); // NOLINT(bugprone-sizeof-expression): it may be a pointer
        } else {
            using type = std::remove_cv_t<std::remove_pointer_t<Value>>;
            take(name, value, is_never_saved<type> || std::is_empty_v<type> ? 0 : sizeof(type));
        }
    }

    /// A bit-field. Passing it reads it, so a scan never comes this far.
    template <class Value>
    void operator()(const char*, const char*, const char*, const char*, std::size_t, Value);

    [[nodiscard]] constexpr member_scan finish() const noexcept {
        member_scan found{!has_union_};
        const std::string_view name = missing_.left_out(listed_);
        for (std::size_t index = 0;
             index < name.size() && index + 1 < sizeof(found.left_out.letters); ++index) {
            found.left_out.letters[index] = name[index];
        }
        return found;
    }

private:
    [[nodiscard]] constexpr bool is_accounted_for(std::string_view type) const noexcept {
        if (is_base_without_data(type)) {
            return true;
        }
        type = unqualified(type);
        for (const listed_part& each : listed_) {
            if (each.what == listed_part::kind::base &&
                each.name == type.substr(0, type.find('<'))) {
                return true;
            }
        }
        return false;
    }

    /// The search starts after the last one found, as most descriptions follow the class's order.
    constexpr void begin_member(std::string_view name) noexcept {
        for (std::size_t tried = 0, count = listed_.size(); tried < count; ++tried) {
            listed_part& each = listed_[next_++ % count];
            // A base's member may have the name of one that is listed.
            if (!each.is_met && each.what == listed_part::kind::member && each.name == name) {
                each.is_met = true;
                unlisted_ = {};
                return;
            }
        }
        unlisted_ = claim_property(listed_, name) ? std::string_view{} : name;
    }

    /// `size` is zero for a member that needs no entry.
    constexpr void take(const char* name, const volatile void* address, std::size_t size) noexcept {
        if (member_at_ == 0) {
            begin_member(name);
        }
        if (size == 0) {
            return;
        }
        if (!unlisted_.empty()) {
            missing_ = {missing_.bits + (8 * size), unlisted_};
        }
        // The members of an anonymous union are listed one after another.
        for (std::size_t index = 0; missing_.bits != 0 && index < remembered; ++index) {
            has_union_ = has_union_ || recent_[index] == address;
        }
        recent_[taken_++ % remembered] = address;
    }

    static constexpr std::size_t remembered = 16;

    std::span<listed_part> listed_;
    std::size_t next_ = 0;
    std::size_t depth_ = 0;
    /// The depth of the base that is being passed over, and of the struct member being read.
    std::size_t skipped_at_ = 0;
    std::size_t member_at_ = 0;
    /// The current member, unless it is listed.
    std::string_view unlisted_;
    unlisted_members missing_;
    const volatile void* recent_[remembered] = {};
    std::size_t taken_ = 0;
    bool has_union_ = false;
};

template <class T>
concept can_scan_members = true;

/// Not a constant for a class with a bit-field or a reference. No T is made: only addresses in its
/// memory are taken.
template <class T, std::size_t Count>
constexpr member_scan scan_members(std::array<listed_part, Count> listed) {
    std::allocator<T> memory;
    T* const sample = memory.allocate(1);
    member_scanner scanner{listed};
    __builtin_dump_struct(static_cast<const T*>(sample), scanner);
    memory.deallocate(sample, 1);
    return scanner.finish();
}

#else

template <class T>
concept can_scan_members = false;

template <class T, std::size_t Count>
constexpr member_scan scan_members(std::array<listed_part, Count>);

#endif

} // namespace keel::inline KEEL_ABI::detail
