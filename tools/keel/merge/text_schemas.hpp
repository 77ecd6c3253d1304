#pragma once

#include "sides.hpp"

#include <keel/json/tape.hpp>

#include <map>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

namespace tool::merging {

using detail::json_tape;

/// A value of a parsed text, or none.
struct json_value {
    const json_tape* tape = nullptr;
    json_tape::node at = json_tape::none;

    explicit operator bool() const noexcept { return at != json_tape::none; }
};

/// The key of a class and that of one of its fields. The root value is `root_key`.
using field_key = std::pair<std::string_view, std::string_view>;

inline constexpr field_key root_key{"", "root"};

/// Calls `visit` with each field of a text's ordinary objects, and with its root value.
void for_each_field(const json_tape& tape,
                    function_ref<void(const field_key&, json_tape::node value)> visit);

/// The schemas of texts that were typed by hand, and so may have half a schema or none. Each text
/// borrows the types that it lacks from the others. A field that none gives a type is "untyped".
class text_schemas {
public:
    struct declared_field {
        std::string_view key;
        json_value type;
        bool is_borrowed = false;
        bool is_untyped = false;
    };

    /// One entry of a schema's `classes`, `facets`, `structs` or `enums`.
    struct declaration {
        std::string_view section;
        /// None for a class that no schema has.
        json_value source = {};
        /// These two are filled only for classes and facets.
        std::vector<std::string_view> bases = {};
        std::vector<declared_field> fields = {};
    };

    using declarations = std::map<std::string_view, declaration>;

    /// A tape is null for a side without a file. The tapes must outlive the object.
    explicit text_schemas(const three<const json_tape*>& tapes);

    [[nodiscard]] const declarations& of(side which) const noexcept { return all_[which]; }

    /// Looks in the class and its bases. It is null for a root whose type needs no schema.
    [[nodiscard]] const declared_field* find(side which, const field_key& name) const;

    /// Makes a field untyped in all texts, so that their values can be compared.
    void make_untyped(const field_key& name);

    /// Whether a value of that type may own objects.
    [[nodiscard]] bool may_own(side which, json_value type) const;

private:
    static declarations read(const json_tape& tape);
    static const declared_field* find_in(const declarations& all, const field_key& name);

    /// The class and all that it derives from.
    static std::vector<const declaration*> lineage_of(const declarations& all,
                                                      std::string_view key);

    static void add(declarations& all, std::string_view owner, const declared_field& added);

    three<declarations> all_;
};

} // namespace tool::merging
