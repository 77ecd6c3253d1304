#pragma once

#include <keel/archive/options.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/instance/handle_lists.hpp>
#include <keel/instance/stub_graph.hpp>
#include <keel/instance/value_converter.hpp>
#include <keel/patch/value_walker.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Writes overrides into the bytes of a prefab's record. It passes over a record once, however many
/// there are.
///
/// A value that it cannot convert itself keeps its saved type, and the record gets a class that
/// says so. The loader then treats it as it would a field of an old file.
class record_editor {
public:
    /// It refers to its arguments.
    record_editor(stub_graph& graph, const catalog& types, const load_options& options) noexcept
        : graph_(graph), types_(types), options_(options), converter_(graph, types, options, out_) {
    }

    /// Says whether the prefab's `ref`s to a node are to go. Such an element is erased, and any
    /// other handle is emptied.
    using drop_test = function_ref<bool(object_id)>;

    /// `owner` is the instance that the node is in. It may be null if there are no `edits`.
    KEEL_API result<void> edit(object_id node, const edit_list& edits, const instance_stub* owner,
                               const drop_test& is_dropped);

    /// The value without the `ref`s that are dropped.
    KEEL_API graph_value without(const typed_value& whole, const drop_test& is_dropped);

private:
    /// A value of the prefab's. The first `depth` steps of the edits lead to it.
    struct site {
        target_type type;
        graph_value value;
        std::size_t depth;
        /// It lies in a container, all of whose elements must have one type.
        bool has_fixed_type;
    };

    /// The types of some fields after their edits. Null stands for one that has gone. Any that are
    /// added follow.
    using field_types = vector<const saved_type*>;

    // Each of these appends the edited value, and returns its type.

    inline const saved_type* rewrite(const site& at, const edit_list& edits);
    inline const saved_type* rewrite_struct(const site& at, const edit_list& edits);
    inline const saved_type* rewrite_content(const site& at, const edit_list& edits);
    inline const saved_type* rewrite_elements(const site& at, const edit_list& edits);
    inline const saved_type* assign(const site& at, bool is_present, override_edit& edit);
    inline const saved_type* put(const site& at, bool is_present, override_edit& edit);

    inline field_types rewrite_fields(const field_types& fields, slice<const shape* const> owners,
                                      const site& at, const edit_list& edits);

    /// Makes an override of a time's count, whose name is `unit`, one in the unit of `field`.
    inline void convert_unit(override_edit& edit, std::string& unit, const saved_type& field);

    /// Appends the value for a field that the program has a `converted` entry for, and returns that
    /// field. Null if the edit is not for one.
    inline const saved_type* put_converted(const override_edit& edit,
                                           const vector<const field_conversion*>& entries,
                                           const saved_type* present);

    /// For a map or a set.
    inline void rewrite_entries(const site& at, const edit_list& edits);

    [[nodiscard]] inline bool drops_from(const graph_value& value) const;
    inline void fail(const override_edit& edit, error cause);

    stub_graph& graph_;
    const catalog& types_;
    const load_options& options_;
    value_builder out_;
    value_converter converter_;
    value_walker walker_;
    const instance_stub* owner_ = nullptr;
    const drop_test* is_dropped_ = nullptr;
    result<void> status_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/record_editor.ipp>
#endif
