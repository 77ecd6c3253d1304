#pragma once

#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/format/schema.hpp>
#include <keel/json/characters.hpp>
#include <keel/json/draft.hpp>

#include <cstddef>
#include <deque>
#include <string>
#include <unordered_map>

namespace keel::inline KEEL_ABI::detail {

/// Drafts the program's own types, for what a text's schema lacks.
class shape_drafter {
public:
    explicit shape_drafter(std::deque<draft_definition>& drafts) noexcept : drafts_(drafts) {}

    draft_type from_shape(const shape& type, std::size_t depth = 0) {
        draft_type made{type.code, type.length};
        made.current = &type;
        made.is_guessed = true;
        made.is_wide_string = is_wide_string(type);
        if (type.code >= type_code::record) {
            made.definition = &definition_of(type);
        } else if (depth + 2 == schema_depth_limit) { // a codec that contains itself
            return {type_code::tuple};
        }
        for (std::size_t index = 0; made.definition == nullptr && index < type.parts.size();
             ++index) {
            made.parts.push_back(from_shape(type.parts[index](), depth + 1));
            made.parts.back().name = type.labels.empty() ? "" : type.labels[index]();
        }
        return made;
    }

    /// Every field is there, used or not, so that the load does not take the text for an old file.
    draft_definition& definition_of(const shape& type) {
        draft_definition*& known = known_[&type];
        if (known != nullptr) {
            return *known;
        }
        draft_definition& made = drafts_.emplace_back();
        known = &made;
        made.code = type.code;
        made.name = type.name;
        made.owners = {&type};
        made.is_guessed = true;
        for (const shape_source base : type.parts) {
            made.bases.push_back(&definition_of(base()));
        }
        for (const enumerator_entry& each : type.enumerators) {
            made.enumerators.push_back({std::string{each.notes.name}, each.value});
        }
        for (const field_shape& field : type.fields) {
            made.fields.push_back({std::string{field.notes.name}, from_shape(field.type())});
            made.fields.back().is_guessed = true;
        }
        return made;
    }

private:
    std::deque<draft_definition>& drafts_;
    std::unordered_map<const shape*, draft_definition*> known_;
};

} // namespace keel::inline KEEL_ABI::detail
