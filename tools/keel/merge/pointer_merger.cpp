#include "pointer_merger.hpp"

#include "objects.hpp"
#include "pointer_table.hpp"
#include "value_merger.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace tool::merging {
namespace {

/// One call of `merge_pointers`.
class pointer_merger {
public:
    explicit pointer_merger(merge_state& state)
        : state_(state), work_(state.work), values_(state),
          tables_{{{work_, *state.versions[base]},
                   {work_, *state.versions[ours]},
                   {work_, *state.versions[theirs]}}} {}

    void run(three<version>& room) {
        const three<heir_map> heirs = for_each_side([&](side each) { return find_heirs(each); });
        choose_types();
        for (const auto& each : tables_[base].by_target) {
            if (types_.contains(tables_[base].contents_of(each.first).type)) {
                mark_old_value(each.first, heirs);
            }
        }
        for (const side each : all_sides) {
            mark_new_values(each);
            if (!tables_[each].new_marks.empty()) {
                room[each] = tables_[each].rewrite();
                state_.versions[each] = &room[each];
            }
        }
    }

private:
    /// For a target of the base, the target that is the same value in another version.
    using heir_map = std::map<std::size_t, std::size_t>;

    /// A value's heir is the equal one that most of its pointers lead to. Failing that, it is the
    /// one that they all lead to, unless that has replaced another value too.
    heir_map find_heirs(side which) {
        std::map<std::pair<std::size_t, std::size_t>, std::size_t> counts;
        std::map<std::size_t, std::size_t> successors;
        std::map<std::size_t, std::size_t> predecessors;
        for (const auto& [place, in_field] : tables_[base].by_place) {
            for (const pointer& each : in_field) {
                const auto now = tables_[which].find_instead(each, in_field.size());
                if (now && counts[{each.target, *now}]++ == 0) {
                    ++successors[each.target];
                    ++predecessors[*now];
                }
            }
        }
        std::vector<std::tuple<std::size_t, std::size_t, std::size_t>> candidates;
        for (const auto& [targets, count] : counts) {
            const value before = tables_[base].contents_of(targets.first);
            const value after = tables_[which].contents_of(targets.second);
            if (before.type != after.type) {
                barred_.insert({before.type, after.type});
            } else if (before == after ||
                       (successors[targets.first] == 1 && predecessors[targets.second] == 1)) {
                candidates.emplace_back(count, targets.first, targets.second);
            }
        }
        std::ranges::sort(candidates, std::greater{});
        heir_map heirs;
        std::set<std::size_t> taken;
        for (const auto& [count, old, now] : candidates) {
            if (!heirs.contains(old) && taken.insert(now).second) {
                heirs[old] = now;
            }
        }
        return heirs;
    }

    /// A type needs this work only if some value of it is shared. Values with handles are left out,
    /// because the checks of the graph must see each branch's own handles. So are those with
    /// pointers that the tables lack.
    void choose_types() {
        for (const side which : all_sides) {
            for (const auto& [target, users] : tables_[which].by_target) {
                const value contents = tables_[which].contents_of(target);
                std::vector<mention> handles;
                add_mentions(work_, contents, handles);
                if (!handles.empty() || !work_.may_be_pointer(contents.type) ||
                    state_.versions[which]->inner_pointers.contains(target)) {
                    barred_.insert(contents.type);
                } else if (users.size() > 1) {
                    types_.insert(contents.type);
                }
            }
        }
        std::erase_if(types_, [&](const saved_type* each) { return barred_.contains(each); });
    }

    /// Gives a value of the base and its heirs one mark. An edited heir gets it only if the value
    /// is shared and both branches still have it. Any other edit is left to its holder's merge.
    void mark_old_value(std::size_t target, const three<heir_map>& heirs) {
        const value old = tables_[base].contents_of(target);
        three<std::size_t> targets{};
        three<value> contents;
        bool is_shared = false;
        for (const side each : all_sides) {
            if (const auto heir = heirs[each].find(target); heir != heirs[each].end()) {
                targets[each] = heir->second;
                contents[each] = tables_[each].contents_of(heir->second);
                is_shared = is_shared || tables_[each].by_target.at(heir->second).size() > 1;
            }
        }
        const bool is_merged = is_shared && contents[ours] && contents[theirs];
        const std::string mark = new_mark(is_merged ? merge_contents(target, contents) : old);
        for (const side each : all_sides) {
            if (is_merged || contents[each] == old) {
                set_mark(each, targets[each], mark);
            }
        }
    }

    value merge_contents(std::size_t target, const three<value>& lists) {
        const saved_type* const element = work_.types.intern(lists[base].type->parts[0]);
        const pointer_place first = tables_[base].by_target.at(target)[0].place;
        const value merged = values_.merge(
            place_of(work_, first.first, first.second),
            for_each_side([&](side each) { return value{element, lists[each].bytes.substr(1)}; }));
        return {lists[base].type, work_.keep(concatenate({"\1", merged.bytes}))};
    }

    /// Gives each other value a mark of its own, unless both branches have put it in one place.
    void mark_new_values(side which) {
        for (const auto& [target, users] : tables_[which].by_target) {
            const value contents = tables_[which].contents_of(target);
            if (types_.contains(contents.type) && !tables_[which].new_marks.contains(target)) {
                std::string& mark = added_[{users[0].place, users[0].position, users[0].mark}];
                mark = mark.empty() ? new_mark(contents) : mark;
                set_mark(which, target, mark);
            }
        }
    }

    std::string new_mark(const value& elements) {
        binary_writer out;
        work_.put_distinct_array(out, elements);
        return std::string{chars_of(out)};
    }

    void set_mark(side which, std::size_t target, const std::string& mark) {
        tables_[which].new_marks[target] = mark;
        if (tables_[which].by_target.at(target).size() > 1) {
            work_.array(workspace::array_number(mark)).is_shared = true;
        }
    }

    merge_state& state_;
    workspace& work_;
    value_merger values_;
    three<pointer_table> tables_;
    /// The types of list whose values get new marks, and those whose values must not.
    std::set<const saved_type*> types_;
    std::set<const saved_type*> barred_;
    /// The marks of new values, by the place, the position and the old mark of their first
    /// pointers.
    std::map<std::tuple<pointer_place, std::size_t, std::string_view>, std::string> added_;
};

} // namespace

void merge_pointers(merge_state& state, three<version>& room) {
    if (!state.versions[base]->pointers.empty()) {
        pointer_merger{state}.run(room);
    }
}

} // namespace tool::merging
