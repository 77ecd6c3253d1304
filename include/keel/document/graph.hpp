#pragma once

#include <keel/archive/options.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/result.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/datum.hpp>
#include <keel/format/datum_view.hpp>
#include <keel/format/frame.hpp>
#include <keel/format/kept.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/object/any_object.hpp>
#include <keel/object/ref.hpp>

#include <cstddef>
#include <span>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The contents of a `document`. It is what a load with `unknown::keep` gives when the catalog is
/// empty: every object is an `unknown_object`, and all its fields are kept data.
///
/// A document and its items own it together. keel's own code may also have one on the stack.
class document_graph {
public:
    document_graph() = default;
    document_graph(const document_graph&) = delete;
    document_graph& operator=(const document_graph&) = delete;

    /// Empties every object, so that objects which own each other are freed too.
    KEEL_API ~document_graph();

    /// Fills an empty graph from the bytes of a file, or from a message. Of the options, it uses
    /// only `limits` and `progress`.
    KEEL_API result<void> load(std::span<const std::byte> bytes, const load_options& options);
    KEEL_API result<void> load(const frame& message, const load_options& options);

    /// Adds an object with blank fields, of a class that some object here has.
    KEEL_API result<void> add_object(std::string_view class_name);

    /// Set it before `load` if nothing will mark the schema, so that a later load may use it again.
    bool is_schema_fixed = false;
    kept_value root;
    /// The comments of the text that it was read from, if any.
    text_origin origin;
    /// In the file's order, and then those that were added. None is ever removed.
    vector<object_ptr> objects;
    counter owners;

private:
    /// For each class's name, the index of its first object. It is filled on first use. It stays
    /// complete, because an added object is never of a new class.
    name_table first_of_class_;
};

KEEL_API void keel_retain(document_graph& graph) noexcept;
KEEL_API void keel_release(document_graph& graph) noexcept;

using graph_ptr = counted_ptr<document_graph>;

/// A field of one of a document's objects.
inline datum_view field_of(const any_object& object, std::size_t index) noexcept {
    kept_data& kept = *kept_of(object);
    return {kept.layout.get()->fields[index].saved, &kept.values[index]};
}

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/document/graph.ipp>
#endif
