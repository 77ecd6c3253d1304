#pragma once

// Finds classes and their members in a catalog, and gives the errors for those that are missing.

#include <keel/catalog/catalog.hpp>
#include <keel/catalog/class_index.hpp>
#include <keel/catalog/class_info.hpp>
#include <keel/catalog/member_info.hpp>
#include <keel/catalog/name_cache.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/cast.hpp>
#include <keel/wire/port.hpp>

#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The class of an object.
KEEL_API result<const class_info*> class_of(const catalog& types, const any_object& target);

/// Checks that a load could create the class that a catalog `found` for `name`, which may be null.
KEEL_API result<const class_info*> creatable(const class_info* found, std::string_view name);

/// The shapes of the class's bases, and last its own.
KEEL_API vector<const shape*> lineage_shapes(const class_info& info);

/// A signal or a slot of the class or its bases. If `kind` is `slot`, it finds signals too.
KEEL_API result<const port*> find_port(const class_info& info, std::string_view name,
                                       member_kind kind);

/// A field of the class or its bases, which must be one that keel can look into.
KEEL_API result<const field_shape*> find_field(const class_info& info, std::string_view name);

/// The same for a struct.
KEEL_API result<const field_shape*> find_field(const shape& type, std::string_view name);

/// What the catalog remembers of earlier look-ups.
inline known_names& names_of(const catalog& types) {
    return keel_index(types).names;
}

/// Finds a field of the class `type`, and adds it to the catalog's `known_names`. `sample` is any
/// object of that class.
KEEL_API result<const found_name*> learn_field(const catalog& types, const type_info& type,
                                               const any_object& sample, std::string_view name);

/// The same for a signal or a slot, as `find_port` finds it.
KEEL_API result<const found_name*> learn_port(const catalog& types, const any_object& sample,
                                              std::string_view name, member_kind kind);

/// What `learn_port` has given before, or null.
inline const found_name* known_port(const catalog& types, const any_object& target,
                                    std::string_view name, member_kind kind) {
    const found_name* const known =
        names_of(types).ports.find(&keel_identity(type_of(target)), name);
    return known != nullptr && (kind == member_kind::slot || known->member->is_signal()) ? known
                                                                                         : nullptr;
}

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/catalog/lookup.ipp>
#endif
