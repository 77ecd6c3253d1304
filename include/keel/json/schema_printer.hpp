#pragma once

#include <keel/codec/type_code.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/schema.hpp>
#include <keel/json/layout.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Prints a text's `"schema"`, and chooses the name of each definition in it. Neither depends on
/// the order of the binary form's definitions, so adding an object changes no other line.
///
/// Call `use` for every type in the text, which are all of one schema, then `choose_names`, and
/// then the rest.
class schema_printer {
public:
    KEEL_API void use(const saved_type& type);

    void use(const saved_definition& definition) {
        if (definition.index >= numbers_.size() || numbers_[definition.index] == 0) {
            add(definition);
        }
    }

    KEEL_API void choose_names();

    /// The definition's key in the schema.
    [[nodiscard]] const std::string& name_of(const saved_definition& definition) const {
        return entry_of(definition).name;
    }

    /// Prints one type, such as `"f32"` or `{"list": "ref"}`.
    KEEL_API void print_type(json_layout& out, const saved_type& field) const;

    /// Prints the whole schema.
    KEEL_API void print(json_layout& out, const saved_type& root) const;

private:
    /// A definition that the text uses.
    struct entry {
        const saved_definition* definition;
        /// Its `base_name`, until `choose_names` makes that unique.
        std::string name;
        /// Definitions that are equal at every depth have the same group, and share one name.
        std::size_t group = 0;
    };

    [[nodiscard]] const entry& entry_of(const saved_definition& definition) const {
        return used_[numbers_[definition.index] - 1];
    }

    KEEL_API void add(const saved_definition& definition);

    /// For when some definitions have one base name. Equal ones share it, and others get numbers.
    inline void number_namesakes();

    /// A class's name. A struct or an enum has none in a file, so it is named after its first few
    /// members: `{x, y, z}` or `(red, green)`.
    inline static std::string base_name(const saved_definition& definition);

    /// Finds the equal definitions, of which a file has some if data was kept beside the program's
    /// own. All begin in one group. Each round splits the groups by signature, until none splits.
    inline void group_equal_definitions();

    /// A text that is the same for two definitions if they have the same members, and the
    /// definitions that those mention are in the same groups so far.
    [[nodiscard]] inline std::string signature_of(const entry& each) const;
    inline void append_signature(std::string& text, const saved_type& field) const;

    /// The group's number after a letter for its length, so that the texts sort as the numbers do.
    /// Otherwise adding an unrelated type could make `{x, y}` and `{x, y}#2` exchange their names.
    inline static std::string sortable_group(const entry& each);

    inline void print_parts(json_layout& out, const saved_type& type) const;
    inline void print_members(json_layout& out, const saved_definition& definition) const;
    inline void print_section(json_layout& out, json_layout::group& schema, std::string_view title,
                              type_code code) const;

    vector<entry> used_;
    /// By the index of a definition in its schema: its index in `used_` plus one, or zero.
    vector<std::size_t> numbers_;
    /// One definition of each group, in the order of their names.
    vector<const entry*> printed_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/schema_printer.ipp>
#endif
