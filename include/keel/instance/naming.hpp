#pragma once

// The objects inside an instance are known by their ids, so those must change together.

#include <keel/core/config.hpp>
#include <keel/core/slice.hpp>
#include <keel/format/instance_support.hpp>
#include <keel/instance/registry.hpp>

#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// `instance_support::name_copies`.
KEEL_API void name_copied_instances(instance_registry& registry, slice<any_object* const> roots,
                                    slice<const named_object> originals);

/// `instance_support::rename`.
KEEL_API bool rename_instance(instance_registry& registry, any_object& root, std::string_view id);

/// Does `instance_support::keep_members`.
KEEL_API bool keep_renamed_members(instance_registry& registry,
                                   slice<const renamed_object> renamed);

/// The id in the living instance `root` of the object that has the id `local` in the prefab `key`.
/// That may be the instance's own prefab, or one that it is a variant of. Empty if it is neither,
/// or has no such object.
KEEL_API std::string member_id(const any_object& root, std::string_view key,
                               std::string_view local);

/// The way back. It is also empty for an object that is not from that prefab.
KEEL_API std::string local_id(const any_object& root, std::string_view key, std::string_view id);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/naming.ipp>
#endif
