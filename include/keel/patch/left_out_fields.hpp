#pragma once

#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/kept.hpp>
#include <keel/patch/change.hpp>
#include <keel/patch/image.hpp>
#include <keel/patch/value_walker.hpp>

#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

// An object with kept data may have fields that its file had no value for. A save leaves those out
// while they have their constructor's values. A patch lists them in the `key` of the object's
// change.

/// One field that a save leaves out.
struct left_out_field {
    std::string_view name;
    /// The saved form of its constructor's value.
    std::string_view value;
};

/// The key for an object of an image. It is empty if no field is left out.
KEEL_COLD KEEL_API std::string left_out_key(const graph_image& image, object_id number,
                                            value_walker& walker);

/// The fields in a key. It stops where a key is damaged.
KEEL_API vector<left_out_field> left_out_in(std::string_view key);

/// Makes a save leave out the fields that it does on the new side of an object's change. Each keeps
/// the value in the key, so one that has any other value by now is still saved.
KEEL_COLD KEEL_API void follow_left_out(const change& object, kept_data& kept);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/left_out_fields.ipp>
#endif
