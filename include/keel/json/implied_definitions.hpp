#pragma once

#include <keel/codec/type_code.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/json/draft.hpp>
#include <keel/json/tape.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>

namespace keel::inline KEEL_ABI::detail {

/// The definitions that follow from a text's values, and are not in its schema: those of instances,
/// of member stubs and of bare structs. Equal ones are made only once.
class implied_definitions {
public:
    /// New definitions are added to `definitions`, which owns them.
    explicit implied_definitions(draft_definitions& definitions) noexcept
        : definitions_(definitions) {}

    /// The class with this name, base and fields. `base` may be null. If the class is new, errors
    /// about it will point to `source`.
    KEEL_API draft_definition& class_with(std::string_view name, draft_definition* base,
                                          const vector<draft_field>& fields,
                                          json_tape::node source);

    /// The same for a struct.
    draft_definition& struct_with(const vector<draft_field>& fields, json_tape::node source) {
        return find_or_add(type_code::record, {}, nullptr, fields, source);
    }

private:
    KEEL_API draft_definition& find_or_add(type_code code, std::string_view name,
                                           draft_definition* base,
                                           const vector<draft_field>& fields,
                                           json_tape::node source);

    // These append to `signature_`.
    inline void add_number(std::size_t number);
    inline void add_name(std::string_view name);
    inline void add_type(const draft_type& type);

    draft_definitions& definitions_;
    /// Bytes that are equal only for equal definitions. It is a member so that it keeps its memory.
    std::string signature_;
    std::unordered_map<std::string, draft_definition*> by_signature_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/implied_definitions.ipp>
#endif
