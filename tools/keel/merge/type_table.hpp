#pragma once

#include "sides.hpp"

#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>

#include <deque>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace tool::merging {

/// A class as one file defines it, with its bases.
struct layout {
    struct slot {
        std::string_view name;
        /// The type of its value, from `type_table::intern`.
        const saved_type* type;
        bool is_omissible;
    };

    [[nodiscard]] const saved_definition& definition() const noexcept { return *levels.back(); }
    [[nodiscard]] std::string_view name() const noexcept { return definition().name; }

    /// As in a `saved_lineage`.
    detail::vector<const saved_definition*> levels;
    detail::vector<const saved_type*> fields;
    /// One for each field.
    std::vector<slot> slots;
    bool is_instance = false;
    bool is_member = false;
};

/// Whether two types of one `type_table` are the same, apart from their own names.
bool is_same_type(const saved_type& one, const saved_type& other) noexcept;

/// A field of that type.
saved_type make_field(std::string_view name, const saved_type& type, bool is_omissible);

/// A list of the elements of a list or a shared array.
saved_type list_type_of(const saved_type& series);

/// Holds the types of all the files of a merge, each once. So equal definitions have one address.
class type_table {
public:
    /// Takes the schemas of all files at once, and points their types at the definitions it keeps.
    void adopt(std::span<const detail::schema_ptr> schemas);

    /// Does the same for a type outside the definitions: that of a root or of a wire's constant.
    void relink(saved_type& type) const;

    /// The one copy of a type, without its name.
    const saved_type* intern(const saved_type& type);

    /// The one copy of a definition, which may mention only those of this table.
    const saved_definition* intern(saved_definition made);

    /// Keeps a definition that is still to be filled, because it may mention itself.
    saved_definition& add_blank() { return definitions_.emplace_back(); }

    /// Fails if the class has a field twice.
    keel::result<const layout*> layout_of(const saved_definition& type);

private:
    std::vector<detail::schema_ptr> schemas_;
    /// For each definition of those, the one that stands for it.
    std::unordered_map<const saved_definition*, saved_definition*> chosen_;
    std::deque<saved_definition> definitions_;
    /// These two go by `signature`.
    std::unordered_map<std::string, const saved_definition*> known_definitions_;
    std::unordered_map<std::string, saved_type> types_;
    std::unordered_map<const saved_definition*, layout> layouts_;
};

/// Copies the marks that make the text form spell a list as a string. The types are alike.
void copy_wide_marks(const saved_type& from, saved_type& to) noexcept;

} // namespace tool::merging
