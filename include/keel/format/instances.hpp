#pragma once

// How messages hold the instances of prefabs. See "Instances" in docs/format.md.
//
// A file has a stub in place of each instance: its prefab's key and its overrides. Any other
// message, such as a snapshot or a clone, has all of an instance's objects, and its root has an
// `instance_state` as three more fields.

#include <keel/codec/decoder.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/format/frame.hpp>
#include <keel/format/schema.hpp>
#include <keel/object/any_object.hpp>
#include <keel/object/shared_array.hpp>
#include <keel/object/side_block.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The classes of the stubs for an instance, and for an object inside one.
inline constexpr std::string_view instance_class = "keel.instance";
inline constexpr std::string_view member_class = "keel.member";

/// The fields of an instance's stub that are not overrides.
inline constexpr std::string_view prefab_field = "$prefab";
inline constexpr std::string_view prefix_field = "$prefix";
inline constexpr std::string_view ids_field = "$ids";
inline constexpr std::string_view members_field = "$members";

/// What the Instances section starts with.
inline constexpr std::uint8_t instances_version = 1;

/// What makes a living object the root of an instance. It is plain bytes, which only the `instance`
/// layer looks into. The object's side block owns it.
struct instance_state final : attachment {
    /// The prefab as it was read. All its instances share this array of bytes.
    array_ptr base;
    /// The ids of the objects inside. See `member_ids`.
    std::string ids;
    /// Its pins and orphaned overrides. See `instance_notes`.
    std::string notes;
    /// Its entry in the list of living instances, or null. It is not saved.
    box<attachment> listing;
};

/// The names of the fields that hold an `instance_state`, in order.
inline constexpr std::string_view state_fields[] = {"keel.base", "keel.ids", "keel.notes"};
inline constexpr std::size_t state_field_count = 3;

/// The object's state, or null if it is not the root of an instance.
inline instance_state* instance_of(const any_object& owner) noexcept {
    const side_block* const side = existing_side_block(owner);
    return side == nullptr ? nullptr : static_cast<instance_state*>(side->instance);
}

/// Gives the object a state, or none, and returns the one that it had.
KEEL_API box<instance_state> exchange_instance(any_object& owner, box<instance_state> state);

/// Whether a definition adds the `state_fields` to its one base, whose name it has.
KEEL_API bool has_state_fields(const saved_definition& type) noexcept;

/// Writes the fields of such a definition.
KEEL_API void write_state_definition(binary_writer& out);

/// Writes the values of the `state_fields`.
KEEL_API void write_state(encoder& out, const instance_state& state);

/// Reads the value of the field with this index in `state_fields`.
[[nodiscard]] KEEL_API bool read_state_field(decoder& in, std::size_t index, instance_state& state);

/// Reads all of them, and makes `owner` the root of an instance.
[[nodiscard]] KEEL_COLD KEEL_API bool read_state(decoder& in, any_object& owner);

/// An array of bytes, as `instance_state::base` is.
KEEL_API array_ptr byte_array(std::span<const std::byte> bytes);

/// Appends the Instances section. Only a stream's has more than the version.
KEEL_COLD KEEL_API void write_instance_section(binary_writer& out, file_bytes listed_ids = {});

/// Fails unless this keel knows the version of an Instances section, which must not be empty.
KEEL_COLD KEEL_API result<void> check_instance_version(file_bytes contents);

/// Whether the message has an Instances section.
KEEL_API bool has_instance_section(const frame& message);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/format/instances.ipp>
#endif
