#pragma once

#include "list_plan.hpp"
#include "merge_state.hpp"

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace tool::merging {

/// Merges three versions of a value. It looks inside only where both branches have changed it.
class value_merger {
public:
    explicit value_merger(merge_state& state) noexcept : state_(state), work_(state.work) {}

    /// Merges a field or a constant, which any version may leave out or give another type. `place`
    /// names it in a clash. With `is_whole`, changes to different parts of it clash too.
    value merge(std::string place, const three<value>& versions, bool is_whole = false);

    /// Whether two values are equal, once they have one type.
    bool are_equal(const value& one, const value& other);

    /// A weak handle to this object keeps the winner's value. It is set to the loser's owner of a
    /// held object, whose handle to its parent must not follow a move that is ignored.
    object_id ignored_parent = 0;

private:
    /// The bytes of a value in each version. They are empty where it is left out.
    using part = three<std::string_view>;
    using part_lists = three<detail::value_parts>;

    /// Adds a step to the place until it is destroyed.
    class step {
    public:
        step(value_merger& merger, const saved_type& whole, std::size_t index,
             std::string_view key = {})
            : place_(merger.place_), size_(place_.size()) {
            place_ += merger.state_.text.step_to(whole, index, key);
        }

        step(const step&) = delete;
        step& operator=(const step&) = delete;
        ~step() { place_.resize(size_); }

    private:
        std::string& place_;
        std::size_t size_;
    };

    /// The merged bytes, which last as long as the workspace. They are empty if it is left out.
    std::string_view merge(const saved_type& type, const part& versions);

    /// The same for one part of a container.
    std::string_view merge_part(const saved_type& whole, std::size_t index, std::string_view key,
                                const saved_type& type, const part& versions);

    /// The version that needs no closer look, if there is one.
    std::optional<side> find_settled(const three<value>& versions);

    /// One branch has changed the value, and the other only its type. The value loses the struct
    /// fields that the other has removed, unless it is those that were changed.
    value keep_change(const three<value>& versions, const three<value>& alike, side branch);

    [[nodiscard]] bool is_held(object_id target, bool is_owning) const noexcept;
    bool mentions_held(const value& whole);

    /// Gives up on a value: the winner keeps its own.
    value settle(const three<value>& versions, std::string_view reason = {});
    std::string_view settle(const saved_type& type, const part& versions,
                            std::string_view reason = {});

    part_lists split(const saved_type& type, const part& versions);

    // Both branches have these values. Each function returns the merged bytes.

    std::string_view merge_weak(const saved_type& type, const part& versions);
    std::string_view merge_fixed(const saved_type& type, const part& versions);
    std::string_view merge_choice(const saved_type& type, const part& versions);
    std::string_view merge_shared(const saved_type& type, const part& versions);

    // These are in container_merger.cpp.

    std::string_view merge_map(const saved_type& type, const part& versions);
    std::string_view merge_list(const saved_type& type, const part& versions);
    std::string_view merge_handles(const saved_type& type, const key_table& elements,
                                   three<key_list> keys);
    /// `type` is a list, or a map that repeats a key. `element` is the type of the `elements`.
    std::string_view merge_plain(const saved_type& type, const saved_type& element,
                                 const part& versions, const key_table& elements,
                                 const three<key_list>& keys);

    /// Numbers and strings come in their natural order, and handles in that of their ids.
    bool precedes(const saved_type& type, std::string_view one, std::string_view other);
    std::size_t likeness(const saved_type& type, std::string_view one, std::string_view other);

    merge_state& state_;
    workspace& work_;
    std::string place_;
    /// The marks of the shared arrays that have been merged, by their type and their versions.
    std::map<std::pair<const saved_type*, part>, std::string_view> arrays_;
};

} // namespace tool::merging
