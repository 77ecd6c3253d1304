#include "pointer_table.hpp"

#include "objects.hpp"

namespace tool::merging {

pointer_table::pointer_table(workspace& work, const version& source)
    : work_(work), source_(source) {
    for (const auto& [holder, targets] : source.pointers) {
        next_target_ = targets.begin();
        for (const field& each : fields_of(work, source.objects[holder])) {
            place_ = {holder, each.name};
            std::string_view rest = each.contents.bytes;
            work.walker.pass(*each.contents.type, rest, this);
        }
    }
}

value pointer_table::contents_of(std::size_t target) const {
    return work_.array(workspace::array_number(by_target.at(target)[0].mark)).elements;
}

std::optional<std::size_t> pointer_table::find_instead(const pointer& old,
                                                       std::size_t count) const {
    const auto found = by_place.find(old.place);
    if (found == by_place.end()) {
        return std::nullopt;
    }
    const std::vector<pointer>& now = found->second;
    const pointer* const opposite = now.size() == count ? &now[old.position] : nullptr;
    if (opposite != nullptr && opposite->mark == old.mark) {
        return opposite->target;
    }
    // It may have moved in its list.
    if (const auto same = by_mark_.find({old.place, old.mark}); same != by_mark_.end()) {
        return same->second;
    }
    return opposite != nullptr ? std::optional{opposite->target} : std::nullopt;
}

version pointer_table::rewrite() const {
    std::map<object_id, std::map<const char*, const pointer*>> changes;
    for (const auto& each : new_marks) {
        for (const pointer& user : by_target.at(each.first)) {
            changes[user.place.first][user.mark.data()] = &user;
        }
    }
    version made = source_;
    for (const auto& [holder, in_order] : changes) {
        std::string_view rest = made.objects[holder].record;
        std::string record;
        for (const auto& [start, user] : in_order) {
            const auto skipped = static_cast<std::size_t>(start - rest.data());
            record.append(rest.substr(0, skipped)).append(new_marks.at(user->target));
            rest.remove_prefix(skipped + user->mark.size());
        }
        made.objects[holder].record = work_.keep(record.append(rest));
    }
    return made;
}

bool pointer_table::meet_array(const saved_type&, std::string_view mark) {
    if (work_.elements_of(mark)[0] == '\1') {
        std::vector<pointer>& in_field = by_place[place_];
        in_field.push_back({place_, in_field.size(), mark, *next_target_++});
        by_mark_.try_emplace({place_, mark}, in_field.back().target);
        by_target[in_field.back().target].push_back(in_field.back());
    }
    return true;
}

} // namespace tool::merging
