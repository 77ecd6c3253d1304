#pragma once

#include "type_table.hpp"

#include <map>

namespace tool::merging {

/// The type of one place in each version. It is null where that version lacks the place.
using type_versions = three<const saved_type*>;

/// The type that the newest program gives the place: that of the branch which has changed it.
const saved_type* newest_of(const type_versions& types);

/// Finds a type that can hold the values of all versions of a place, as far as there is one.
///
/// Fields, alternatives and enumerators go by their names. A struct loses the fields that a branch
/// has removed. Where types are of different kinds, the result is the newest.
class type_joiner {
public:
    explicit type_joiner(type_table& types) noexcept : types_(types) {}

    /// The types and the result are from `type_table::intern`. One must not be null.
    const saved_type* join(const type_versions& types);

private:
    saved_type join_types(type_versions types);
    void join_alternatives(const type_versions& types, saved_type& made);
    const saved_definition* join_definitions(const type_versions& types);
    void join_fields(const type_versions& types, saved_definition& made);
    static void join_enumerators(const type_versions& types, saved_definition& made);

    type_table& types_;
    std::map<type_versions, const saved_type*> joined_;
    std::map<three<const saved_definition*>, const saved_definition*> definitions_;
    /// The joined structs whose fields are still to be joined. So long chains need no stack.
    std::vector<std::pair<type_versions, saved_definition*>> pending_;
};

} // namespace tool::merging
