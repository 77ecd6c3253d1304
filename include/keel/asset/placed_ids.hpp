#pragma once

// A placed root may be a save game: an instance of the file whose key it is placed under. Its
// objects then have other ids than they have in the file, and links hold those of the file.

#include <keel/core/config.hpp>
#include <keel/object/any_object.hpp>

#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The id in the root's graph of the object that has `id` in the file.
KEEL_API std::string id_in_graph(std::string_view key, const any_object& root, std::string_view id);

/// The address for links to an object of the root's graph. `root` is null if none is placed. It
/// gives the object an id if it has none, and makes later saves keep that.
KEEL_API std::string lasting_address(std::string_view key, const any_object* root,
                                     const any_object& target);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/asset/placed_ids.ipp>
#endif
