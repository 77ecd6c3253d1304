#pragma once

#include <keel/imgui/drafts.hpp>

#include <keel/inspect/inspect.hpp>
#include <keel/inspect/type_details.hpp>
#include <keel/object/weak.hpp>

#include <utility>
#include <variant>

namespace keel::inline KEEL_ABI::imgui::detail {

/// What a person can fill in for a `keel::value`.
using any_scalar = std::variant<double, bool, std::string>;

cursor make_draft(const catalog& types, const data_type& type) {
    const type_details details = details_of(type);
    if (details.holds_anything) {
        return inspect_new(types, data_type_of<any_scalar>());
    }
    return inspect_new(types,
                       details.what == cursor::kind::ref ? data_type_of<weak<any_object>>() : type);
}

result<value> value_of_draft(const cursor& draft) {
    if (draft.what() == cursor::kind::weak && draft.target()) {
        return draft.target().get();
    }
    return draft.is<any_scalar>() ? draft[0].get() : draft.get();
}

row draft_row(const row& parent, row_key key, std::string label, const cursor& draft) {
    row made = parent.child(key, std::move(label));
    made.targets = {draft};
    made.is_draft = true;
    return made;
}

} // namespace keel::inline KEEL_ABI::imgui::detail
