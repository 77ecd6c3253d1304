#pragma once

// What a snapshot's wires and weak handles into other placed files need.

#include <keel/archive/far_targets.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/image.hpp>

#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The head of the same wire, as one from its sender to a far slot of this name.
KEEL_COLD KEEL_API std::string far_head(std::string_view head, std::string_view slot_name);

/// The head to save for a wire that leaves the image's graph. It is empty if the wire is left out.
KEEL_COLD KEEL_API std::string saved_far_head(const graph_image& image,
                                              const graph_image::wire& wire, far_targets& others);

/// If the wire's target was in a file that has been unloaded since, the name of the far slot that
/// the wire has by now. Otherwise it is empty.
KEEL_API std::string moved_slot_of(const graph_image& image, const graph_image::wire& wire);

/// A load in place leaves the wires that lead out of the graph alone. So that it does not double
/// one that the file has, this makes each such living wire a wire between files. It returns whether
/// there was any, in which case `present` is out of date.
KEEL_API bool move_wires_of_file(const catalog& types, const graph_image& present,
                                 const graph_image& file);

/// Tells `others` of the image's weak handles that lead into another placed file.
KEEL_COLD KEEL_API void drop_far_weak_handles(const graph_image& image, far_targets& others);

/// When a file is unloaded, the ordinary wires into it become wires between files, and that is no
/// edit. So if the `sender` has such a wire in the image `earlier`, this takes it out of `before`,
/// and takes what it has become out of `after`.
KEEL_API void ignore_moved_wires(const graph_image& earlier, object_id sender,
                                 vector<const graph_image::wire*>& before,
                                 vector<const graph_image::wire*>& after);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/far_image_handles.ipp>
#endif
