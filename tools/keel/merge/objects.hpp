#pragma once

// Takes objects apart into named fields, and puts them together again.

#include "workspace.hpp"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tool::merging {

struct field {
    std::string_view name;
    value contents;
};

using field_list = std::vector<field>;

/// One value for each slot of the object's layout.
std::vector<value> values_of(workspace& work, const object& whole);

/// The fields that the object does not leave out. It is empty if there is no object.
field_list fields_of(workspace& work, const object& whole);

/// The value is left out if the list lacks the name.
value find_field(const field_list& fields, std::string_view name) noexcept;

/// Whether the class has a field of that name, even one that objects may leave out.
bool declares(const layout& type, std::string_view name) noexcept;

/// The fields of up to three versions of an object, side by side.
class field_table {
public:
    field_table(workspace& work, const three<object>& versions);

    /// For each side, the indices in `rows` of its fields, in their order.
    three<std::vector<std::uint32_t>> order;

    struct row {
        std::string_view name;
        three<value> values;
    };

    std::vector<row> rows;
};

/// The object with the mentions of its record and its wires.
object with_mentions(workspace& work, object made);

/// The object with another record, which has one value for each slot of its layout.
object with_values(workspace& work, object made, std::span<const value> values);

/// The object with these fields. It keeps its layout if they fit that, and else gets a layout of
/// the same class and bases that is made for them.
object with_fields(workspace& work, object made, const field_list& fields);

/// The root value as an object.
object make_root(workspace& work, const value& root);

/// Adds the handles of a value.
void add_mentions(workspace& work, const value& holder, std::vector<mention>& all);

/// Adds the target of each wire, and the handles in its constants.
void add_mentions(workspace& work, std::span<const wire> wires, std::vector<mention>& all);

/// The numbers in a list of handles. It is empty for any other value.
std::vector<object_id> handles_in(workspace& work, const value& list);

/// The bytes of a list of handles.
void put_handles(binary_writer& out, std::span<const object_id> targets);

/// How a message names a field: `door.speed`. The root's one field is just `root`.
std::string place_of(const workspace& work, object_id number, std::string_view field_name);

} // namespace tool::merging
