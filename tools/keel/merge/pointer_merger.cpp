#include "pointer_merger.hpp"

#include "objects.hpp"
#include "value_merger.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace tool::merging {
namespace {

/// An object and one of its fields.
using pointer_place = std::pair<object_id, std::string_view>;

/// One mention of an array of one element.
struct pointer {
    pointer_place place;
    /// How many pointers come before it in its field.
    std::size_t position;
    /// It lies in the object's record.
    std::string_view mark;
    /// The file's own number for the value.
    std::size_t target;
};

/// The pointers of one version, and the marks that they are to get.
class pointer_table final : private detail::value_visitor {
public:
    pointer_table(workspace& work, const version& source) : work_(work), source_(source) {
        for (const auto& [holder, targets] : source.pointers) {
            next_target_ = targets.begin();
            for (const field& each : fields_of(work, source.objects[holder])) {
                place_ = {holder, each.name};
                std::string_view rest = each.contents.bytes;
                work.walker.pass(*each.contents.type, rest, this);
            }
        }
    }

    /// The one element that a target holds, as a list.
    [[nodiscard]] value contents_of(std::size_t target) const {
        return work_.array(workspace::array_number(by_target.at(target)[0].mark)).elements;
    }

    /// The target that stands here where the base has `old`, whose field has `count` pointers.
    [[nodiscard]] std::optional<std::size_t> find_instead(const pointer& old,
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
        const auto same = std::ranges::find(now, old.mark, &pointer::mark);
        if (same != now.end()) {
            return same->target;
        }
        return opposite != nullptr ? std::optional{opposite->target} : std::nullopt;
    }

    /// The version with the `new_marks`.
    [[nodiscard]] version rewrite() const {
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

    std::map<pointer_place, std::vector<pointer>> by_place;
    std::map<std::size_t, std::vector<pointer>> by_target;
    /// By target.
    std::map<std::size_t, std::string> new_marks;

private:
    bool meet_handle(const saved_type&, std::string_view) override { return true; }

    bool meet_array(const saved_type&, std::string_view mark) override {
        if (work_.elements_of(mark)[0] == '\1') {
            std::vector<pointer>& in_field = by_place[place_];
            in_field.push_back({place_, in_field.size(), mark, *next_target_++});
            by_target[in_field.back().target].push_back(in_field.back());
        }
        return true;
    }

    workspace& work_;
    const version& source_;
    pointer_place place_;
    std::vector<std::size_t>::const_iterator next_target_;
};

/// One call of `merge_pointers`.
class pointer_merger {
public:
    explicit pointer_merger(merge_state& state)
        : state_(state), work_(state.work), values_(state),
          tables_{{{work_, *state.versions[base]},
                   {work_, *state.versions[ours]},
                   {work_, *state.versions[theirs]}}} {}

    void run(three<version>& room) {
        std::map<std::size_t, three<target_counts>> successors;
        for (const auto& [target, users] : tables_[base].by_target) {
            for (const side each : all_sides) {
                successors[target][each] = find_successors(each, users);
            }
        }
        for (const auto& each : successors) {
            merge_value(each.second, tables_[base].contents_of(each.first));
        }
        for (const side each : all_sides) {
            if (!tables_[each].new_marks.empty()) {
                room[each] = tables_[each].rewrite();
                state_.versions[each] = &room[each];
            }
        }
    }

private:
    /// For each target in one version, how many pointers of one value of the base now lead to it.
    using target_counts = std::map<std::size_t, std::size_t>;

    target_counts find_successors(side which, const std::vector<pointer>& users) {
        target_counts counts;
        for (const pointer& each : users) {
            if (const std::optional<std::size_t> now = tables_[which].find_instead(
                    each, tables_[base].by_place.at(each.place).size())) {
                claims_[which][*now] += counts[*now]++ == 0 ? 1U : 0U;
            }
        }
        return counts;
    }

    /// Whether a target comes from only one value of the base, and can get another mark. One with
    /// handles cannot, because the checks of the graph must see each branch's own handles.
    bool is_free(side which, std::size_t target, const saved_type* list) {
        const value contents = tables_[which].contents_of(target);
        std::vector<mention> handles;
        add_mentions(work_, contents, handles);
        return contents.type == list && handles.empty() && claims_[which][target] == 1 &&
               !state_.versions[which]->inner_pointers.contains(target);
    }

    /// The target that is the old value itself. If a branch has given some pointers a value of
    /// their own, it is the unchanged one, and among several the one with the most pointers.
    std::optional<std::size_t> find_heir(side which, const target_counts& counts,
                                         const value& old) {
        std::optional<std::size_t> heir;
        for (const auto& [target, count] : counts) {
            if ((counts.size() == 1 || tables_[which].contents_of(target) == old) &&
                (!heir || count > counts.at(*heir))) {
                heir = target;
            }
        }
        return heir;
    }

    void merge_value(const three<target_counts>& successors, const value& old) {
        three<std::size_t> heirs{};
        bool is_shared = false;
        bool has_changed = false;
        for (const side each : all_sides) {
            const std::optional<std::size_t> heir = find_heir(each, successors[each], old);
            if (!heir || !work_.may_be_pointer(old.type) || !is_free(each, *heir, old.type)) {
                return;
            }
            heirs[each] = *heir;
            is_shared = is_shared || tables_[each].by_target.at(*heir).size() > 1;
            has_changed = has_changed || successors[each].size() > 1 ||
                          tables_[each].contents_of(*heir) != old;
        }
        if (!is_shared || !has_changed) {
            return;
        }
        const saved_type* const element = work_.types.intern(old.type->parts[0]);
        const pointer_place first = tables_[base].by_target.at(heirs[base])[0].place;
        const value merged = values_.merge(
            place_of(work_, first.first, first.second), for_each_side([&](side each) {
                return value{element, tables_[each].contents_of(heirs[each]).bytes.substr(1)};
            }));
        const std::string mark = new_mark({old.type, concatenate({"\1", merged.bytes})});
        for (const side each : all_sides) {
            // Equal copies get marks of their own too, or they would be shared again.
            for (const auto& [target, count] : successors[each]) {
                if (target == heirs[each]) {
                    tables_[each].new_marks[target] = mark;
                } else if (tables_[each].contents_of(target) == old &&
                           is_free(each, target, old.type)) {
                    tables_[each].new_marks[target] = new_mark(old);
                }
            }
        }
    }

    std::string new_mark(const value& elements) {
        binary_writer out;
        work_.put_distinct_array(out, elements);
        return std::string{chars_of(out)};
    }

    merge_state& state_;
    workspace& work_;
    value_merger values_;
    three<pointer_table> tables_;
    /// For each target, how many values of the base it has replaced.
    three<std::map<std::size_t, std::size_t>> claims_;
};

} // namespace

void merge_pointers(merge_state& state, three<version>& room) {
    if (!state.versions[base]->pointers.empty()) {
        pointer_merger{state}.run(room);
    }
}

} // namespace tool::merging
