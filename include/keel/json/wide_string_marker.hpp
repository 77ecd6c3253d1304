#pragma once

// The binary form stores a std::u16string as a list of numbers, so a message does not say that it
// is a string. These set `saved_type::is_wide_string`, so that the text form prints it as one.

#include <keel/catalog/catalog.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/slice.hpp>
#include <keel/format/datum.hpp>
#include <keel/format/kept.hpp>
#include <keel/json/saved_message.hpp>
#include <keel/object/any_object.hpp>

#include <span>

namespace keel::inline KEEL_ABI::detail {

/// The objects that a message was just saved from, in the order of their numbers.
using objects_by_number = slice<const any_object* const>;

/// Marks each list that the program has as a wide string. The root value has the type `root_type`,
/// which is null if its plugin has been unloaded.
KEEL_API void mark_wide_strings(const catalog& types, saved_message& message,
                                const shape* root_type);

/// Marks the fields that `unknown::keep` has kept from a text, as that text had them.
KEEL_API void mark_kept_wide_strings(saved_message& message, objects_by_number objects);

/// The same, from the layouts of those fields. They are by the index of their class.
KEEL_API void mark_kept_wide_strings(saved_message& message,
                                     std::span<const counted_ptr<kept_class>> layouts);

/// Marks a message as the document that it was saved from is marked.
KEEL_API void copy_wide_strings(saved_message& message, const kept_value& root,
                                objects_by_number objects);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/wide_string_marker.ipp>
#endif
