#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/schema.hpp>
#include <keel/instance/graph_value.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// A class, with all the fields of its records in order.
struct record_type {
    const saved_definition* definition;
    vector<const saved_type*> fields;
};

/// Owns the types of a `saved_graph`: those of the messages that it has read, and those that are
/// made for values that no message had. Equal definitions are made only once.
class saved_types {
public:
    /// A schema that lasts as long as this.
    schema& add_schema() { return *schemas_.push_back(make_counted<schema>()).get(); }

    const saved_type& keep(saved_type type) {
        return *types_.push_back(make_box<saved_type>(static_cast<saved_type&&>(type)));
    }

    /// A type that has no parts, such as `i64`.
    KEEL_API const saved_type& simple(type_code code);

    /// A container of such types: a list, or with a `second` a map.
    KEEL_API const saved_type& container(type_code first, type_code second = type_code::opaque);

    /// The same type with one of its parts or fields replaced.
    KEEL_API const saved_type& with_part(const saved_type& whole, std::size_t index,
                                         const saved_type& part);

    /// A struct, a class or a facet.
    KEEL_API const saved_definition& define(type_code code, std::string_view name,
                                            vector<const saved_definition*> bases,
                                            vector<saved_type> fields);

    /// The class, and its fields. Null after a failure in `in`, to which the work is charged.
    KEEL_API const record_type* record_of(const saved_definition& type, binary_reader& in);

    /// The same for a class that is known to be sound.
    KEEL_API const record_type& record_of(const saved_definition& type);

    /// The same class with other types for its fields. Null stands for a field that has gone, and
    /// any that are added follow.
    KEEL_API const record_type& with_fields(const record_type& whole,
                                            const vector<const saved_type*>& fields);

    /// The class that adds an instance's state to this one.
    KEEL_API const record_type& with_state(const record_type& plain);

private:
    /// `with_fields` for one class or base. `done` has the index plus one of each that is `made`.
    inline const saved_definition& retype(const saved_definition& level, const record_type& whole,
                                          const vector<const saved_type*>& fields,
                                          address_map& done, vector<const saved_definition*>& made);

    vector<schema_ptr> schemas_;
    vector<box<saved_type>> types_;
    vector<box<saved_definition>> definitions_;
    vector<box<record_type>> records_;
    /// Indices into those lists, plus one. The first is by a text that stands for the type.
    name_table by_signature_;
    address_map by_definition_;
    const saved_type* simple_[static_cast<std::size_t>(type_code::asset) + 1] = {};
    arena signatures_;
};

/// A copy of the type, as a field with this name.
inline saved_type as_field(saved_type type, std::string_view name) {
    type.name = name;
    return type;
}

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/saved_types.ipp>
#endif
