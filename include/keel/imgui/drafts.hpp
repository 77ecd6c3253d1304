#pragma once

// Values that a person fills in before they are used: a slot's arguments, a wire's constants and a
// map's new key.

#include <keel/catalog/catalog.hpp>
#include <keel/core/config.hpp>
#include <keel/imgui/row.hpp>
#include <keel/imgui/sheet.hpp>
#include <keel/inspect/cursor.hpp>
#include <keel/value/data_type.hpp>
#include <keel/value/value.hpp>

#include <string>

namespace keel::inline KEEL_ABI::imgui::detail {

/// A cursor to a new value that can be given where this type is wanted. A `ref` gets a `weak`, so
/// that it keeps no object alive. It is empty if such a value cannot be made.
KEEL_API cursor make_draft(const catalog& types, const data_type& type);

/// The value to pass on.
KEEL_API result<value> value_of_draft(const cursor& draft);

/// A row inside `parent` that edits the draft.
KEEL_API row draft_row(const row& parent, row_key key, std::string label, const cursor& draft);

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/drafts.ipp>
#endif
