#pragma once

// The steps from a value to its text. If `path` is not null, the text also replaces the file there,
// and keeps that file's comments.

#include <keel/archive/options.hpp>
#include <keel/archive/root_source.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/document/graph.hpp>
#include <keel/io/file_path.hpp>
#include <keel/patch/image.hpp>

#include <string>

namespace keel::inline KEEL_ABI::detail {

/// Saves the value in the binary form, and prints those bytes by their schema. So no codec needs to
/// know about text. It gives each object that lacks one a persistent id.
KEEL_API result<std::string> text_of_value(const catalog& types, const root_source& root,
                                           const save_options& options, const file_path* path);

/// The text of the graph that a whole image was taken of. It uses no object.
KEEL_API result<std::string> text_of_image(const catalog& types, const graph_image& image,
                                           const save_options& options, const file_path* path);

/// The catalog is used only to let comments follow renamed fields.
KEEL_API result<std::string> text_of_document(const catalog& types, document_graph& graph,
                                              const save_options& options, const file_path* path);

/// A document's text without its comments.
KEEL_API result<std::string> print_document(document_graph& graph, const save_options& options);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/text_saver.ipp>
#endif
