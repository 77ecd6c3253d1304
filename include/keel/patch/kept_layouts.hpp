#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/kept.hpp>
#include <keel/patch/image.hpp>

namespace keel::inline KEEL_ABI::detail {

/// The `kept_class`es that a graph has or has had, each kind once. A patch reads kept data by
/// layouts of its own, and a file has a definition for each layout. So the objects that a patch has
/// written go over to these.
using kept_layouts = vector<counted_ptr<kept_class>>;

/// Adds those of an image.
KEEL_API void add_layouts(kept_layouts& known, const graph_image& image);

/// Replaces the layouts of one patch with known ones that say the same.
class layout_sharer {
public:
    explicit layout_sharer(const kept_layouts& known) noexcept : known_(known) {}

    /// The layouts that it has been given must outlive it.
    KEEL_COLD KEEL_API void share(counted_ptr<kept_class>& layout);

private:
    const kept_layouts& known_;
    /// For each layout that was met, the index of its equal plus one, or else beyond the end.
    address_map numbers_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/kept_layouts.ipp>
#endif
