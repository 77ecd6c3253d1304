#pragma once

#include "merge_state.hpp"
#include "ownership.hpp"

#include <map>
#include <span>
#include <string>
#include <vector>

namespace tool::merging {

/// Finds the clashes that no single object shows: a deletion against a new use, two moves of one
/// object, moves that make a ring, and an object that is left without an owner. It settles each by
/// holding objects where the winner has them.
class graph_clashes {
public:
    /// Says which fields a branch has edited in an object of the base.
    using edit_finder = function_ref<std::vector<std::string>(side branch, object_id number)>;

    graph_clashes(merge_state& state, edit_finder edits_of);

    // Call each of these once, before objects are merged.

    void check_deletions();

    /// A new handle or wire to an object may need the class that the other branch has replaced.
    void check_new_classes();

    /// Checks merged objects, whose owners are given. If it returns true, more objects are held,
    /// and the objects must be merged again.
    bool check(std::span<const object> merged, const ownership& owners);

    [[nodiscard]] const ownership& owners_in(side which) const noexcept { return owners_[which]; }

private:
    void check_contested();
    void check_moves(const ownership& merged);
    void check_rings(std::span<const object> objects, const ownership& merged);
    void check_unowned(std::span<const object> objects, const ownership& merged);

    /// Whether both branches have taken the object from one place and put it in different ones.
    bool is_moved_twice(object_id number, const ownership& merged);

    void hold(object_id number);

    /// Holds an object that the loser has deleted or given another class, and the owners and parts
    /// that it has done that to as well.
    void revive(object_id number);

    /// The field or the signal through which an object of a branch has that mention.
    std::string describe(side branch, const gain& which);

    /// The place where a branch has given the object a new owner, or else its first owner.
    std::string describe_owner(side branch, object_id number);

    merge_state& state_;
    edit_finder edits_of_;
    three<ownership> owners_;
    /// For each branch, its gains by their targets.
    three<std::multimap<object_id, gain>> gains_;
    /// How many of the base's handles to each object were in objects that both have deleted.
    std::map<object_id, std::uint32_t> lost_with_owners_;
    /// The rings of the branches, once they are needed.
    three<std::vector<std::uint32_t>> rings_;
    std::size_t held_count_ = 0;
};

} // namespace tool::merging
