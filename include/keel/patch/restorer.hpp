#pragma once

#include <keel/archive/options.hpp>
#include <keel/archive/root_source.hpp>
#include <keel/archive/root_target.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/patch/image.hpp>
#include <keel/patch/options.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Loads into a `root_target`, from any kind of file.
using root_loader = function_ref<result<void>(const root_target&)>;

/// The image of what a load gives for the root type `type`. The load's objects get no `on_loaded`,
/// and are destroyed again. It fails if the file has objects and no ids.
KEEL_API result<image_ptr> image_of_load(const catalog& types, const shape& type, root_loader load,
                                         const limits& most);

/// Brings a graph to the state of an image, in place. One that was taken with other types is first
/// converted, as a file is.
KEEL_API result<void> restore_image(const catalog& types, const graph_image& wanted,
                                    const root_source& root, bool is_const,
                                    const apply_options& options);

/// Brings a graph to the state of a file, in place. Weak handles and wires that lead out of the
/// graph stay as they are. `options` are those that `load` uses.
///
/// It fails if the root `is_const` and the file's root is another object. It then also sets
/// `has_other_root`, unless that is null.
KEEL_API result<void> reload_graph(const catalog& types, root_loader load, const root_source& root,
                                   bool is_const, const load_options& options,
                                   bool* has_other_root = nullptr);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/restorer.ipp>
#endif
