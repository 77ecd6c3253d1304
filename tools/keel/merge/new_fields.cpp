#include "new_fields.hpp"

#include "objects.hpp"

#include <optional>
#include <string>

namespace tool::merging {

bool new_fields::is_same_everywhere(side branch, std::string_view class_name,
                                    std::string_view field_name) {
    const auto [entry, is_new] = known_.try_emplace({branch, class_name, field_name});
    if (is_new) {
        entry->second = compare_all(branch, class_name, field_name);
    }
    return entry->second;
}

bool new_fields::compare_all(side branch, std::string_view class_name,
                             std::string_view field_name) {
    std::optional<std::string> first;
    bool is_kept = false;
    for (const object_id number : state_.versions[branch]->order) {
        const three<object> versions = state_.versions_of(number);
        if (!versions[base] || versions[branch].type->name() != class_name) {
            continue;
        }
        const value before = find_field(fields_of(state_.work, versions[base]), field_name);
        const value after = find_field(fields_of(state_.work, versions[branch]), field_name);
        std::string added{after.bytes};
        if (!after || (before && !state_.convert.convert(after, before.type, added))) {
            return false;
        }
        if (added.empty()) {
            continue;
        }
        // Lists of structs gain more or fewer bytes, according to their lengths.
        if (added.find_first_not_of('\0') == std::string::npos) {
            added.clear();
        }
        if (first && *first != added) {
            return false;
        }
        first = std::move(added);
        is_kept = is_kept || versions[opposite(branch)];
    }
    return is_kept;
}

} // namespace tool::merging
