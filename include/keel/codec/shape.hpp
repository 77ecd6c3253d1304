#pragma once

#include <keel/codec/type_code.hpp>
#include <keel/core/config.hpp>
#include <keel/core/identity.hpp>
#include <keel/core/number.hpp>
#include <keel/object/lifetime.hpp>
#include <keel/reflect/entries.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

// A C++ type as the format sees it.

namespace keel::inline KEEL_ABI::detail {

class decoder;
class encoder;
struct plan;
struct shape;
struct waiting_value;

/// A function rather than an address, so that a type can contain itself.
using shape_source = const shape& (*)() noexcept;
using label_source = std::string (*)();

/// Where the members of one struct, or those that one class adds, lie in memory.
struct placement {
    std::byte* start;
    const std::uint32_t* offsets;
};

/// In each function, `owner` is the struct; for a field of a class or a facet, the `any_object`.
struct field_shape {
    member_notes notes;
    shape_source type;
    /// For a member these take its own address, and belong to its type. For a property, `owner`.
    bool (*read_at)(decoder& in, void* target, const plan* how) = nullptr;
    void (*write_at)(encoder& out, const void* source) = nullptr;
    /// Null for a property. One function serves all of a class's members, since one for each would
    /// double the time that a catalog takes to compile.
    placement (*place)(const void* owner) noexcept = nullptr;
    std::uint32_t index = 0;

    /// Of a transient member that holds refs: calls `take` with each one's object.
    void (*list_owned)(const void* member, void* state,
                       void (*take)(void* state, any_object* target)) = nullptr;

    /// Of a property whose getter returns a reference: the address of its value.
    const void* (*view)(const void* owner) = nullptr;

    /// Of a property: reads its value, and leaves the setter for later.
    bool (*hold)(decoder& in, void* owner, const plan* how, waiting_value& later) = nullptr;

    [[nodiscard]] bool is_property() const noexcept { return place == nullptr; }

    /// False for a transient member of a type that keel cannot look into.
    [[nodiscard]] bool is_reachable() const noexcept { return read_at != nullptr; }

    /// The member; or for a property, its owner.
    [[nodiscard]] void* locate(const void* owner) const noexcept {
        if (is_property()) {
            return const_cast<void*>(owner);
        }
        const placement found = place(owner);
        return found.start + found.offsets[index];
    }

    [[nodiscard]] bool read(decoder& in, void* owner, const plan* how) const {
        return read_at(in, locate(owner), how);
    }

    void write(encoder& out, const void* owner) const { write_at(out, locate(owner)); }
};

/// A `keel::converted`.
struct field_conversion {
    std::string_view name;
    shape_source old_type;
    /// The field that it gives the value of. Null if its function takes the owner.
    const field_shape* field;
    /// Moves from `old`, which was read from `place`. A property's value is left in `later`.
    bool (*apply)(decoder& in, void* owner, void* old, const std::byte* place,
                  waiting_value& later);
};

/// Some value in memory. One without a type is nothing: an empty optional, say.
struct part {
    const shape* type = nullptr;
    const void* address = nullptr;
    /// It cannot be changed in place, as a set's element cannot.
    bool is_fixed = false;
};

/// What a number, a bool, an enum, a string or a handle holds.
struct leaf {
    any_number number = {};
    std::string_view text = {};
    counted_ptr<any_object> target = {};
};

struct user_conversion {
    const type_identity* from;
    const type_identity* to;
    /// Writes the converted value in its saved form.
    void (*write)(encoder& out, const void* source);
};

struct storage_operations {
    void (*copy)(void* to, const void* from);
    void (*move)(void* to, void* from) noexcept;
    void (*destroy)(void* stored) noexcept;
};

/// Of a `std::vector<bool>`, whose elements have no addresses.
struct bit_operations {
    std::size_t (*size)(const void* whole);
    bool (*get)(const void* whole, std::size_t index);
    void (*set)(void* whole, std::size_t index, bool bit);
};

/// What can be done to a value of one C++ type. A function is null where it does not apply.
struct operations {
    const type_identity* identity = nullptr;
    std::size_t size = 0;
    /// Whether it lies inside a `keel::value`.
    bool is_inline = false;
    /// Of what the `keel::value` stores. Null if copying the bytes will do.
    const storage_operations* storage = nullptr;

    void (*write)(encoder& out, const void* source) = nullptr;
    bool (*read)(decoder& in, void* target, const plan* how) = nullptr;
    /// Reads into a value's empty storage.
    bool (*make)(decoder& in, void* storage, const plan* how, bool& is_made) = nullptr;
    bool (*from_number)(const any_number& number, void* storage) noexcept = nullptr;

    // A type that is not a struct has one of these three.
    leaf (*peek)(const void* source) = nullptr;
    /// Fills `found` with the parts from `first` on, and gives the number of all of them.
    std::size_t (*list)(const void* whole, std::size_t first, std::span<part> found) = nullptr;
    /// A type with the same saved form, to look into in its place.
    shape_source stand_in = nullptr;

    // These reach one part without listing or copying the others.
    /// Of a map: the value of the first entry with this key, by the map's own look-up; or nothing.
    part (*find)(const void* whole, const void* key) = nullptr;
    /// The stand-in, if the value holds one. If that is fixed, a change must go through a copy.
    part (*view)(const void* whole) = nullptr;
    const bit_operations* bits = nullptr;

    std::span<const user_conversion> conversions = {};
};

struct shape {
    type_code code;
    /// The elements of a container, the alternatives of a variant, or the bases of a class.
    std::span<const shape_source> parts = {};
    /// Of an array.
    std::size_t length = 0;
    /// Of a variant: what to tell its alternatives apart by, where their structure is alike.
    std::span<const label_source> labels = {};

    // Of a type with a definition.
    const type_identity* identity = nullptr;
    std::string_view name = {};
    std::span<const field_shape> fields = {};
    std::span<const enumerator_entry> enumerators = {};
    std::span<const former_name> former_names = {};
    std::span<const renaming> renamings = {};
    std::span<const field_conversion> conversions = {};
    std::span<const field_shape> transient_fields = {};

    // Of a handle.
    const type_info* target = nullptr;
    bool is_const_target = false;

    /// Of a container whose order means nothing.
    bool is_unordered = false;
    enum_kind enum_values = enum_kind::names;
    /// Null for a class or a facet.
    const operations* actions = nullptr;

    /// Of a variant that also takes any type that it does not list: writes such a value.
    void (*write_any)(encoder& out, part item) = nullptr;

    /// Of `char` and `wchar_t`, whose sign depends on the platform: the code that they are saved
    /// with once one of them is negative.
    type_code signed_code = type_code::opaque;

    [[nodiscard]] constexpr bool is_open() const noexcept { return write_any != nullptr; }
};

/// GCC 16.2 crashes on `constexpr shape form{code}` in a template, if nothing in it is dependent.
constexpr shape plain_shape(type_code code) noexcept {
    return {code};
}

/// Calls `find` with a saved name, then with each later name that `renamed` gives it, until that
/// returns a pointer.
template <class Find>
auto find_renamed(std::string_view name, std::span<const shape* const> owners, Find find) {
    constexpr int most_hops = 128; // renamings may form a ring
    auto found = find(name);
    for (int hops = 0; found == nullptr && hops < most_hops; ++hops) {
        const renaming* next = nullptr;
        for (const shape* const owner : owners) {
            for (const renaming& each : owner->renamings) {
                next = each.old_name == name ? &each : next;
            }
        }
        if (next == nullptr) {
            break;
        }
        name = next->new_name;
        found = find(name);
    }
    return found;
}

/// Whether `retired` names it, or one of its later names.
inline bool is_retired(std::string_view name, std::span<const shape* const> owners) {
    // `retired` is a renaming to no name.
    const auto find_end = [](std::string_view later) { return later.empty() ? "" : nullptr; };
    return !name.empty() && find_renamed(name, owners, find_end) != nullptr;
}

} // namespace keel::inline KEEL_ABI::detail
