#pragma once

// What the adapter works out once for each class.

#include <keel/catalog/catalog.hpp>
#include <keel/catalog/member_info.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/inspect/access_options.hpp>
#include <keel/inspect/accessor.hpp>
#include <keel/object/any_object.hpp>
#include <keel/value/data_type.hpp>

#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace keel::inline KEEL_ABI::lua::detail {

/// The types that go between Lua and C++ with no general conversion.
enum class scalar : std::uint8_t { other, boolean, i32, i64, f32, f64, string };

/// A field, a signal or a slot.
struct bound_member {
    std::string name;
    member_kind kind = member_kind::field;

    /// The type of a field.
    scalar type = scalar::other;
    /// Set for a field that Lua gets as a copy, such as a number or a handle.
    std::optional<accessor> shortcut = {};
    /// The fields of a struct, whose accessors start at the object.
    std::vector<bound_member> fields = {};

    /// The parameters of a signal or a slot. The first list is valid only in a current record.
    std::vector<data_type> parameters = {};
    std::vector<scalar> scalars = {};
    bool is_const = false;
};

/// The member with this name, or null.
inline const bound_member* member_named(const std::vector<bound_member>& members,
                                        std::string_view name) noexcept {
    for (const bound_member& each : members) {
        if (each.name == name) {
            return &each;
        }
    }
    return nullptr;
}

/// One class. If the catalog lacks it, it has only a name.
struct class_record {
    std::string name;
    bool is_in_catalog = false;
    /// The fields come first, so that they win over a slot of the same name.
    std::vector<bound_member> members = {};
};

/// The error for a name that the class does not have.
KEEL_COLD KEEL_API error no_such_member(const class_record& record, std::string_view name);

/// The class with this name, or an error that gives the nearest name.
KEEL_API result<const class_info*> class_named(const catalog& types, std::string_view name);

/// Makes a record for each class when its first object is met.
class class_records {
public:
    /// The current record of the object's class. A change of the catalog makes it an old one, which
    /// stays in memory, because metatables point into it.
    KEEL_API const class_record& of(const any_object& target, const catalog& types,
                                    const access_options& options);

private:
    std::forward_list<class_record> all_;
    std::unordered_map<const type_info*, const class_record*> current_;
    std::size_t revision_ = 0;
};

} // namespace keel::inline KEEL_ABI::lua::detail

#if KEEL_INCLUDE_BODIES
#include <keel/lua/classes.ipp>
#endif
