#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/codec/type_code.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/schema.hpp>
#include <keel/json/layout.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Whether a struct or a tuple with these parts goes on one line, as a position or a colour does.
KEEL_API bool fits_one_line(type_code code, const vector<saved_type>& parts) noexcept;

/// The keys of the fields and alternatives of a message's types. Each is quoted and escaped once,
/// when its type is first printed.
class type_keys {
public:
    /// Those of a struct, a class or a facet.
    struct field_keys {
        /// One for each of its own fields.
        vector<prepared_key> keys;
        bool fits_one_line = false;
        bool is_prepared = false;
    };

    type_keys(json_layout& out, const schema& types)
        : out_(out), definitions_(types.definitions.size()) {}

    /// The result is valid as long as this object.
    const field_keys& of(const saved_definition& definition) {
        field_keys& found = definitions_[definition.index];
        if (!found.is_prepared) [[unlikely]] {
            prepare(definition, found);
        }
        return found;
    }

    /// The result is valid until the next call.
    KEEL_API const prepared_key& of_alternative(const saved_type& variant, std::size_t choice);

private:
    KEEL_NOINLINE KEEL_API void prepare(const saved_definition& definition, field_keys& made);

    json_layout& out_;
    /// By the index of the definition.
    vector<field_keys> definitions_;
    /// The keys of one variant after another.
    vector<prepared_key> alternatives_;
    /// For each variant, the index of its first key plus one.
    address_map first_alternatives_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/type_keys.ipp>
#endif
