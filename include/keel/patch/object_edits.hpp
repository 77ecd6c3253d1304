#pragma once

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/ref.hpp>
#include <keel/patch/edit_writer.hpp>
#include <keel/patch/kept_edit.hpp>
#include <keel/patch/place_edit.hpp>
#include <keel/patch/place_path.hpp>
#include <keel/patch/state_edit.hpp>

#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// What happens to one object that was there before, or to the root.
struct object_edit {
    /// Both are null for the root.
    const id_record* id;
    object_ptr target;
    field_owner owner;
    place_edit fields = {};
    kept_edit kept = {};
    state_edit state = {};
    /// If so, all its fields are logged first, as that code may change any of them.
    bool runs_user_code = false;
    vector<logged_value> logged = {};
};

/// A field whose object is to get `on_changed`.
struct changed_field {
    object_ptr target;
    std::string_view name;
};

/// Edits of several objects, which are written together and can be taken back together.
class object_edits {
public:
    object_edits(const part& root, edit_writer& writer, place_path& path) noexcept
        : root_(root), writer_(writer), path_(path) {}

    vector<object_edit> all;

    KEEL_API result<void> write();

    /// Whether any of the edits runs a setter, a codec or the like.
    [[nodiscard]] KEEL_API bool runs_user_code() const noexcept;

    /// Takes back as much as was written.
    KEEL_COLD KEEL_API void undo();

    /// After a successful `write`: appends the fields that it has changed.
    KEEL_API void list_changes(vector<changed_field>& changed);

private:
    part root_;
    edit_writer& writer_;
    place_path& path_;
    /// How many of the edits the writer has begun.
    std::size_t begun_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/object_edits.ipp>
#endif
