#pragma once

#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/vector.hpp>
#include <keel/json/draft.hpp>
#include <keel/json/tape.hpp>
#include <keel/json/text_ids.hpp>
#include <keel/json/text_input.hpp>
#include <keel/json/text_instances.hpp>
#include <keel/json/text_object.hpp>
#include <keel/json/type_resolver.hpp>
#include <keel/json/value_parser.hpp>

#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Reads a text's instances of prefabs, and writes each as an object of the class `keel.instance`.
/// It does not look at the prefab, and so leaves the names of the overrides for the loader to
/// check.
class instance_parser {
public:
    using node = json_tape::node;
    using kind = json_tape::kind;

    instance_parser(text_input& in, type_resolver& resolver, text_ids& ids) noexcept
        : in_(in), tape_(in.tape), resolver_(resolver), ids_(ids) {}

    /// Adds the JSON object to the `text_ids`. `id` is its `"$id"`.
    [[nodiscard]] KEEL_API bool list(node at, node id);

    /// Adds the stubs that the instances list. Call it once all objects can be found by their ids.
    [[nodiscard]] KEEL_API bool list_members();

    /// Writes the instance's fields, and sets its type.
    [[nodiscard]] KEEL_API bool read(text_object& object, value_parser& values);

    /// The node that an error is about, if its path is the id of an instance or of a member stub,
    /// or an instance's id, a dot and the name of an override. Otherwise it is `none`.
    [[nodiscard]] KEEL_COLD KEEL_API node find_path(std::string_view path);

private:
    /// The type of a member stub of the class that the string at `name` names. Any other node, and
    /// `none`, gives that of a stub without a class.
    inline draft_definition& member_type(node name);

    inline bool list_member(text_instance& owner, node key);

    // These append to `fields_` and `values_`.
    inline void add_own_fields(const text_instance& instance);
    inline bool add_override(node key);

    /// Whether the node is an array that has nothing but strings and nulls.
    [[nodiscard]] inline bool is_array_of_ids(node at) const;

    /// The key of the instance's longest override that is `place` or contains it, or `none`.
    [[nodiscard]] inline node find_override(node instance, std::string_view place) const;

    KEEL_COLD inline bool fail_reserved_key(node key);

    text_input& in_;
    const json_tape& tape_;
    type_resolver& resolver_;
    text_ids& ids_;
    /// The fields of the instance that is being read, and the value of each.
    vector<draft_field> fields_;
    json_nodes values_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/instance_parser.ipp>
#endif
