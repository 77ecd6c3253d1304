#include "field_defaults.hpp"

#include "objects.hpp"

#include <algorithm>
#include <vector>

namespace tool::merging {

value field_defaults::find(side branch, std::string_view class_name, std::string_view field_name) {
    if (!found_[branch]) {
        found_[branch] = count(branch);
    }
    const auto known = found_[branch]->find({class_name, field_name});
    return known == found_[branch]->end() ? value{} : known->second;
}

std::map<field_defaults::place, value> field_defaults::count(side branch) {
    std::map<place, std::vector<value>> added;
    for (const object_id number : state_.versions[branch]->order) {
        const object& old = state_.versions[base]->objects[number];
        const object& now = state_.versions[branch]->objects[number];
        if (!old || now == old || now.type->is_instance) {
            continue;
        }
        const field_list olds = fields_of(state_.work, old);
        for (const field& each : fields_of(state_.work, now)) {
            if (!find_field(olds, each.name)) {
                added[{now.type->name(), each.name}].push_back(each.contents);
            }
        }
    }
    std::map<place, value> usual;
    for (auto& [where, values] : added) {
        // A value that more than half have is also the middle one.
        const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
        std::ranges::nth_element(values, middle, {}, &value::bytes);
        const auto times = static_cast<std::size_t>(std::ranges::count(values, *middle));
        if (times >= 2 && 2 * times > values.size()) {
            usual[where] = *middle;
        }
    }
    return usual;
}

} // namespace tool::merging
