#pragma once

#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/json/comment_transfer.hpp>
#include <keel/json/comments.hpp>
#include <keel/json/layout.hpp>
#include <keel/json/rename_history.hpp>
#include <keel/json/tape.hpp>

#include <array>
#include <map>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Moves the comments of an old text to the same items of a new text, which keel has just printed.
///
/// It finds an object again by its id, a wire by its ends, a field or a map's entry by its key, and
/// a list's element by its contents. The comments of an item that is gone are dropped. If an item
/// may still be there in a form that cannot be recognised, its comments go to the end of its
/// container.
class comment_mover {
public:
    /// `kinds` describes the containers of the new text.
    KEEL_API static comment_map move(const json_tape& old_tape, comment_map comments,
                                     const json_tape& new_tape, const container_kinds& kinds,
                                     const rename_history& renames);

private:
    using node = json_tape::node;
    using kind = json_tape::kind;
    static constexpr node none = json_tape::none;

    /// Which part of the file a container is. Each part has its own way to match items.
    enum class role {
        value,        ///< Any saved value. Its `container_kind` says more.
        list,         ///< A table's `"$rows"`.
        outline,      ///< The outermost object, with keel's own keys.
        instance,     ///< An instance of a prefab.
        wire,         ///< One wire.
        schema,       ///< The `"schema"`.
        definitions,  ///< The schema's `"structs"` or `"enums"`.
        arrays,       ///< The `"arrays"`.
        shared_array, ///< One of those arrays.
    };

    /// A container of the old text, and the same one in the new text.
    struct match {
        node from;
        node to;
        role what;
    };

    /// The sender, the signal, the target and the slot.
    using wire_ends = std::array<std::string_view, 4>;

    comment_mover(const json_tape& old_tape, comment_map comments, const json_tape& new_tape,
                  const container_kinds& kinds, const rename_history& renames)
        : old_(old_tape), new_(new_tape), kinds_(kinds), renames_(renames),
          transfer_(old_tape, std::move(comments), new_tape) {}

    inline void move_all();

    /// Moves the comments around an item, and queues it if there are more inside it.
    inline void follow(node from, node to, role what = role::value);

    /// Matches the items of all queued containers, and then moves the comments that are left.
    inline void finish();

    /// Chooses how to match the items of one container.
    inline void match_items(match both);

    inline void match_lists(const json_nodes& olds, const json_nodes& news,
                            bool may_be_edited = true, role what = role::value);

    /// For a fixed array, a tuple, or a struct that was typed as an array.
    inline void match_by_position(node from, node to);

    inline void match_by_key(const match& both);

    /// `olds` are the values of an instance whose keys the new text lacks.
    inline void match_overrides(const json_nodes& olds, node to);

    /// For a map. Either text may have it as an object, or as an array of `[key, value]`.
    inline void match_entries(node from, node to);

    /// `olds` are the objects of the old text that have comments.
    inline void match_objects(const json_nodes& olds);

    inline void match_wires();

    /// The role of the value of a key, in a container that has the role `outer`.
    inline static role role_of(std::string_view key, role outer) noexcept;

    /// All wires of a text. Several may have the same ends.
    inline static std::map<wire_ends, json_nodes> wires_of(const json_tape& tape);

    const json_tape& old_;
    const json_tape& new_;
    const container_kinds& kinds_;
    const rename_history& renames_;
    comment_transfer transfer_;
    vector<match> pending_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/comment_mover.ipp>
#endif
