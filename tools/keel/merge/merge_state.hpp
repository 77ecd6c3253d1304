#pragma once

#include "converter.hpp"
#include "spelling.hpp"
#include "workspace.hpp"

#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tool::merging {

/// A line for each clash, each once, in the order that they were found.
class clash_list {
public:
    void add(std::string_view place, std::string_view reason) {
        ++additions_;
        if (std::string line = concatenate({place, ": ", reason}); known_.insert(line).second) {
            lines_.push_back(std::move(line));
        }
    }

    [[nodiscard]] const std::vector<std::string>& lines() const noexcept { return lines_; }

    /// How often `add` has been called, also with a known line.
    [[nodiscard]] std::size_t additions() const noexcept { return additions_; }

private:
    std::size_t additions_ = 0;
    std::vector<std::string> lines_;
    std::set<std::string> known_;
};

/// What the parts of one merge share. Each clash is settled for the `winner`. A merge that has
/// clashes runs once for each branch, and the two results together hold all that both have done.
struct merge_state {
    merge_state(workspace& shared, const three<const version*>& all, side favoured,
                clash_list& found)
        : work(shared), versions(all), winner(favoured), loser(opposite(favoured)), clashes(found) {
    }

    [[nodiscard]] bool has(side which, object_id number) const noexcept {
        return static_cast<bool>(versions[which]->objects[number]);
    }

    [[nodiscard]] bool has_deleted(side branch, object_id number) const noexcept {
        return has(base, number) && !has(branch, number);
    }

    /// Whether both branches have the object, and give it different classes.
    [[nodiscard]] bool has_two_classes(object_id number) const noexcept {
        const three<object> all = versions_of(number);
        return all[ours] && all[theirs] && all[ours].type->name() != all[theirs].type->name();
    }

    [[nodiscard]] three<object> versions_of(object_id number) const noexcept {
        return for_each_side([&](side each) { return versions[each]->objects[number]; });
    }

    /// Whether the loser's changes to such a handle are ignored.
    [[nodiscard]] bool is_held(object_id target, bool is_owning) const noexcept {
        return !held.empty() && held[target] && (is_owning || !has(loser, target));
    }

    workspace& work;
    three<const version*> versions;
    side winner;
    side loser;
    clash_list& clashes;
    converter convert{work};
    hiding_untyped<workspace_text> text{work};

    /// By number: the object exists as the winner has it, and in the winner's places. It is empty
    /// until some object is held.
    std::vector<bool> held;
    /// The handles in the values that the winner has kept in a clash.
    std::vector<mention> contested;
    /// The objects that have two classes and a clash. Fields of both would make no sense together,
    /// so each is to be the winner's as a whole.
    std::vector<object_id> undivided;
};

} // namespace tool::merging
