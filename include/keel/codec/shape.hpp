#pragma once

#include <keel/codec/type_code.hpp>
#include <keel/core/code_module.hpp>
#include <keel/core/config.hpp>
#include <keel/core/identity.hpp>
#include <keel/core/number.hpp>
#include <keel/core/result.hpp>
#include <keel/core/slice.hpp>
#include <keel/object/lifetime.hpp>
#include <keel/object/shared_array.hpp>
#include <keel/reflect/entries.hpp>
#include <keel/reflect/enum_aliases.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// The constant tables that describe a C++ type at run time. Templates make one `shape` for each
// type, and ordinary code then saves, loads, prints and edits values from it.

namespace keel::inline KEEL_ABI::detail {

class codec_input;
class codec_output;
class field_loader;
struct plan;
struct padding_check;
struct saved_enum;
struct saved_variant;
struct shape;

/// Gives a shape. It is a function and not an address, so that a type can contain itself.
using shape_source = const shape& (*)() noexcept;

/// Gives the name that files have for an alternative of a variant.
using label_source = std::string (*)();

/// Where the members of one struct, or those that one class adds, lie in memory.
struct placement {
    std::byte* start;
    const std::uint32_t* offsets;
};

/// A property's value that has been read, and waits for its setter to be called.
struct waiting_value {
    /// Owns the value.
    array_ptr block;
    void* address = nullptr;
    /// Moves the value into the setter.
    bool (*set)(codec_input& in, void* owner, void* value, const std::byte* place) = nullptr;
    /// Where it was read from, for an error message.
    const std::byte* place = nullptr;
    /// Points to `run_setters`, so that only programs with properties contain that code.
    bool (*run_all)(field_loader& fields) = nullptr;
};

/// Takes a C++ copy of a value out of some source, and moves a changed one back. Unlike the saved
/// form, that keeps transient members and needs no context. Only a type that `is_lossy` has these.
struct exchange_operations {
    /// Constructs the copy in the empty storage of a `keel::value`. Null if C++ may be unable to.
    result<void> (*take)(const void* source, void* storage) = nullptr;
    bool (*give)(codec_input& in, void* target, void* changed) = nullptr;
};

/// Reaches a property without its saved form. A function is null where it does not apply.
struct property_operations {
    /// If the getter returns a reference: the address of the value.
    const void* (*view)(const void* owner) = nullptr;
    /// If it returns a simple value that lies inside a `keel::value`: constructs that in `storage`.
    void (*get)(const void* owner, void* storage) = nullptr;
    /// If the type is simple: calls the setter with a copy of `value`.
    result<void> (*set)(void* owner, const void* value) = nullptr;
    /// These call the getter and the setter.
    exchange_operations exchange = {};
};

/// One field: a data member or a property. In each function, `owner` is the address of the struct.
/// For a field of a class or a facet, it is the address of the `any_object`.
struct field_shape {
    member_notes notes;
    shape_source type;
    /// These take what `locate` returns. All members of one type share them.
    bool (*read_at)(codec_input& in, void* target, const plan* how) = nullptr;
    void (*write_at)(codec_output& out, const void* source) = nullptr;
    /// Null for a property. A class's members share one function, since one for each would double
    /// the time that a catalog takes to compile.
    placement (*place)(const void* owner) noexcept = nullptr;
    /// The member's place in `placement::offsets`.
    std::uint32_t index = 0;
    /// Then its distance from the start of the owner differs between derived classes.
    bool is_in_virtual_base = false;

    /// Of a transient member that holds refs: calls `take` with each one's object.
    void (*list_owned)(const void* member, void* state,
                       void (*take)(void* state, any_object* target)) = nullptr;

    /// Null unless it is a reachable property.
    const property_operations* property = nullptr;

    /// Of a property: reads its value, and leaves the setter for later.
    bool (*hold)(codec_input& in, void* owner, const plan* how, waiting_value& later) = nullptr;

    [[nodiscard]] bool is_property() const noexcept { return place == nullptr; }

    /// False for a transient member of a type that keel cannot look into.
    [[nodiscard]] bool is_reachable() const noexcept { return read_at != nullptr; }

    /// The address of the member. For a property, it is `owner`.
    [[nodiscard]] void* locate(const void* owner) const noexcept {
        if (is_property()) {
            return const_cast<void*>(owner);
        }
        const placement found = place(owner);
        return found.start + found.offsets[index];
    }

    [[nodiscard]] bool read(codec_input& in, void* owner, const plan* how) const {
        return read_at(in, locate(owner), how);
    }

    void write(codec_output& out, const void* owner) const { write_at(out, locate(owner)); }
};

/// A `keel::converted` entry: how to load a field that older files have as another type.
struct field_conversion {
    /// Empty if it takes a field of any unknown name, as a time does for other units.
    std::string_view name;
    shape_source old_type;
    /// The field that it gives the value of. Null if its function takes the owner.
    const field_shape* field;
    /// Converts and moves from `old`, which was read from the field `saved_name` at `place`. A
    /// property's new value is left in `later`.
    bool (*apply)(codec_input& in, void* owner, void* old, std::string_view saved_name,
                  const std::byte* place, waiting_value& later);

    [[nodiscard]] bool takes_any_name() const noexcept { return name.empty(); }
};

/// Refers to some value in memory. A part with no type is nothing, such as what an empty optional
/// holds.
struct part {
    const shape* type = nullptr;
    const void* address = nullptr;
    /// It must not be changed in place. An element of a set is an example.
    bool is_fixed = false;
};

/// What a number, a bool, an enum, a string or a handle holds.
struct leaf {
    any_number number = {};
    std::string_view text = {};
    counted_ptr<any_object> target = {};
};

/// A `keel::conversion` entry.
struct user_conversion {
    const type_identity* from;
    const type_identity* to;
    /// Writes the converted value in its saved form.
    void (*write)(codec_output& out, const void* source);
};

/// Copies, moves and destroys what a `keel::value` stores.
struct storage_operations {
    void (*copy)(void* to, const void* from);
    void (*move)(void* to, void* from) noexcept;
    void (*destroy)(void* stored) noexcept;
};

/// Reaches the elements of a `std::vector<bool>` or a `std::bitset`, which have no addresses.
struct bit_operations {
    std::size_t (*size)(const void* whole);
    bool (*get)(const void* whole, std::size_t index);
    void (*set)(void* whole, std::size_t index, bool bit);
};

/// One change to a sequence, a set or a map.
struct container_edit {
    enum class action : std::uint8_t { insert, erase, move, swap, sort };

    action what;
    /// The element to erase, to move or to swap.
    std::size_t from = 0;
    /// In a sequence, the index that an inserted, moved or swapped element is to have.
    std::size_t to = 0;
    /// For an insertion: another container of the same type, whose one element is moved over.
    void* donor = nullptr;
    /// In a set or a map, a key to erase in place of `from`. An insertion sets it to the new key.
    const void* key = nullptr;
    /// To sort a linked list: gives an element's new index. Its first argument is `key`.
    std::size_t (*rank_of)(const void* key, const void* element) = nullptr;
    /// An insertion sets this, and does nothing else, if the container has no room.
    bool is_full = false;
};

/// What can be done to a value of one C++ type. A function is null where it does not apply.
struct operations {
    const type_identity* identity = nullptr;
    std::size_t size = 0;
    /// Whether it lies inside a `keel::value`.
    bool is_inline = false;
    /// See `is_simple`.
    bool is_simple = false;
    /// See `is_lossy`.
    bool is_lossy = false;
    /// Of a set or a map.
    bool has_unique_keys = false;
    /// Of a sequence: it reaches any element at once. `edit` can swap two if so, or else sort.
    bool is_indexed = false;
    /// Null if a `keel::value` may simply copy its bytes.
    const storage_operations* storage = nullptr;

    void (*write)(codec_output& out, const void* source) = nullptr;
    bool (*read)(codec_input& in, void* target, const plan* how) = nullptr;
    /// Constructs a value in the empty storage of a `keel::value`, and reads it. `is_made` says
    /// whether it must be destroyed, even after a failure.
    bool (*make)(codec_input& in, void* storage, const plan* how, bool& is_made) = nullptr;
    /// Constructs a number or an enum in `storage`. False if `number` does not fit.
    bool (*from_number)(const any_number& number, void* storage) noexcept = nullptr;

    // A type that is not a struct has one of these three.
    /// Gives what a number, a bool, an enum, a string or a handle holds.
    leaf (*peek)(const void* source) = nullptr;
    /// Fills `found` with the parts from `first` on, and gives the number of all of them.
    std::size_t (*list)(const void* whole, std::size_t first, slice<part> found) = nullptr;
    /// Another type with the same saved form. Convert the value to that type to look inside it.
    shape_source stand_in = nullptr;

    // These reach one part without listing or copying the others.
    /// Of a map: the value of the first entry with this key, by the map's own look-up; or nothing.
    /// A set gives the element.
    part (*find)(const void* whole, const void* key) = nullptr;
    /// The stand-in, if the value holds one. If that is fixed, a change must go through a copy.
    part (*view)(const void* whole) = nullptr;
    const bit_operations* bits = nullptr;
    /// Of a `std::optional` of a simple type: empties it, or else gives it a value if it has none,
    /// and returns the address of that.
    void* (*fill)(void* holder, bool is_full) = nullptr;
    /// Of a sequence, a set or a map whose elements can be moved. It is one function for all edits,
    /// because every program compiles it for each of its containers.
    void (*edit)(void* whole, container_edit& job) = nullptr;

    /// Copies and assigns the value itself, where its saved form will not do: see `needs_copying`.
    const exchange_operations* copying = nullptr;
    /// Converts to and from the stand-in, if that is lossy.
    const exchange_operations* opening = nullptr;

    slice<const user_conversion> conversions = {};
};

/// One C++ type, as the file format sees it. Members that do not apply to its `code` are empty.
struct shape {
    type_code code;
    /// The elements of a container, the alternatives of a variant, or the bases of a class.
    slice<const shape_source> parts = {};
    /// Of an array.
    std::size_t length = 0;
    /// Of a variant: the name of each alternative in files.
    slice<const label_source> labels = {};

    // Of a struct, an enum, a class or a facet.
    const type_identity* identity = nullptr;
    std::string_view name = {};
    slice<const field_shape> fields = {};
    slice<const enumerator_entry> enumerators = {};
    /// Empty without C++26 reflection.
    slice<const enumerator_alias> aliases = {};
    slice<const former_name> former_names = {};
    slice<const renaming> renamings = {};
    slice<const field_conversion> conversions = {};
    slice<const field_shape> transient_fields = {};

    // Of a handle. A `std::shared_ptr` has only the second.
    const type_info* target = nullptr;
    bool is_const_target = false;

    /// Of a container: the order of its elements has no meaning.
    bool is_unordered = false;
    enum_kind enum_values = enum_kind::names;
    /// Of an enum: the type under it can hold a negative number.
    bool is_signed_enum = false;
    /// Null for a class or a facet.
    const operations* actions = nullptr;

    /// Of a variant that also takes any type that it does not list: writes such a value.
    void (*write_any)(codec_output& out, part item) = nullptr;

    // A load reaches these two functions only through the shape of an enum or a variant. So the
    // linker drops them from a program that saves none.
    void (*plan_enum)(const saved_enum& saved, const shape& current, plan& made) = nullptr;
    void (*pair_alternatives)(const saved_variant& saved, const shape& current) = nullptr;

    /// Of `char` and `wchar_t`, whose sign depends on the platform: the code that they are saved
    /// with once one of them is negative.
    type_code signed_code = type_code::opaque;

    /// Of a struct, a class or a facet: the checks for a forgotten member in its padding. Some may
    /// be null.
    slice<const padding_check* const> padding_checks = {};

    /// The module that this constant is in.
    code_module* home = &this_module;

    /// Whether it is a variant that also takes types that it does not list.
    [[nodiscard]] constexpr bool is_open() const noexcept { return write_any != nullptr; }
};

/// A shape with only a code.
/// GCC 16.2 crashes on `constexpr shape form{code}` in a template, if nothing in it is dependent.
constexpr shape plain_shape(type_code code) noexcept {
    return {code};
}

} // namespace keel::inline KEEL_ABI::detail
