#pragma once

#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/vector.hpp>
#include <keel/json/draft.hpp>
#include <keel/json/tape.hpp>
#include <keel/json/text_input.hpp>
#include <keel/json/text_object.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// An object inside an instance that the text mentions.
struct text_member {
    text_object object;
    /// The string that first gives its id.
    json_tape::node id;
};

/// An element of the text's `"objects"` that has `"$prefab"`.
struct text_instance {
    json_tape::node source;
    /// Its index in `text_ids::objects`.
    std::size_t object;
    /// What the ids of the objects inside it begin with.
    std::string prefix;
    /// Those that `"$members"` lists, and then those that were found by their ids.
    vector<text_member*> members = {};
};

/// The `"$prefix"` of the instance at that node, or else its id and a slash.
KEEL_API std::string prefix_of_instance(const json_tape& tape, json_tape::node instance);

/// The instances of a text, and their member stubs. The `instance_parser` fills it.
class text_instances {
public:
    using node = json_tape::node;

    /// In the order of the text.
    vector<text_instance> all;
    /// It may grow while values are read.
    vector<box<text_member>> members;
    /// The type of a member stub whose class is not given.
    draft_definition* type_without_class = nullptr;
    /// How many elements `"objects"` has. The stubs are numbered after those.
    std::size_t object_count = 0;

    /// The instance that the object is, or is a member stub of.
    [[nodiscard]] KEEL_API text_instance& of(const text_object& object) noexcept;

    /// Null if no stub has the id.
    [[nodiscard]] KEEL_API text_member* find_member(std::string_view id) const noexcept;

    /// Adds a stub. No object may have its id yet.
    KEEL_API text_member& add_member(const json_tape& tape, text_instance& owner, node id,
                                     draft_definition& type);

    /// Finds the stub that the string at `id` names. If there is none, but the id is that of an
    /// object inside some instance, this adds one. Otherwise it succeeds with null.
    [[nodiscard]] KEEL_API bool find_or_add_member(text_input& in, node id, text_object*& found);

private:
    /// Fills the three tables below. A text that keel wrote does not need them.
    inline void index_owners(const json_tape& tape);

    /// For each id in an instance's `"$ids"`, and for each prefix: the index in `all`.
    name_table by_inner_id_;
    name_table by_prefix_;
    /// Each length of a prefix once, the longest first.
    vector<std::size_t> prefix_lengths_;
    bool has_indexed_owners_ = false;
    /// For each stub's id, its index in `members`.
    name_table member_indices_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/text_instances.ipp>
#endif
