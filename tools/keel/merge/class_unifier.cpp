#include "class_unifier.hpp"

#include "converter.hpp"
#include "objects.hpp"
#include "sequences.hpp"

#include <keel/core/sort.hpp>

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

namespace tool::merging {
namespace {

/// A class or a facet, and its name.
using class_key = std::pair<type_code, std::string_view>;

/// Instances and their stubs have no common definition.
bool is_ordinary(const object& each) noexcept {
    return each && !each.type->is_instance && !each.type->is_member;
}

/// For each class and base of a version, the definition that most of its objects have.
std::map<class_key, const saved_definition*> usual_definitions(const version& source) {
    std::map<const layout*, std::size_t> counts;
    std::vector<const layout*> layouts;
    for (const object& each : source.objects) {
        if (is_ordinary(each) && counts[each.type]++ == 0) {
            layouts.push_back(each.type);
        }
    }
    detail::sort(layouts, [&](const layout* left, const layout* right) {
        return counts[left] > counts[right];
    });
    std::map<class_key, const saved_definition*> usual;
    for (const layout* const each : layouts) {
        for (const saved_definition* const level : each->levels) {
            usual.emplace(class_key{level->code, level->name}, level);
        }
    }
    return usual;
}

class class_unifier {
public:
    class_unifier(workspace& work, const three<version>& versions)
        : work_(work), convert_(work),
          declared_(for_each_side([&](side each) { return usual_definitions(versions[each]); })) {}

    void run(version& merged) {
        std::vector<object*> fitting;
        if (!has_rival_definitions(merged)) {
            return;
        }
        for (object& each : merged.objects) {
            const layout_plan* const plan = is_ordinary(each) ? plan_for(*each.type) : nullptr;
            if (plan != nullptr && survey(each, *plan)) {
                fitting.push_back(&each);
            }
        }
        for (object* const each : fitting) {
            rewrite(*each, *plan_for(*each->type));
        }
    }

private:
    struct field_plan {
        std::string_view name;
        /// The field gets the newest type if all its values fit that, and else the joined one.
        const saved_type* newest;
        const saved_type* joined;
        bool is_omissible = false;
    };

    struct class_plan {
        class_key name;
        std::vector<class_plan*> bases = {};
        std::deque<field_plan> own = {};
        /// With those of the bases, in the order of a record.
        std::vector<field_plan*> fields = {};
        bool is_complete = false;
        /// The branches' bases cannot be combined.
        bool is_broken = false;
        const saved_definition* made = nullptr;
    };

    /// How the objects of one layout get to their class's definition.
    struct layout_plan {
        class_plan* target;
        /// For each field of the target, the index of its slot, or `no_partner`.
        std::vector<std::size_t> sources;
    };

    /// Whether the branches define a class in different ways, or the merge has made another way.
    [[nodiscard]] bool has_rival_definitions(const version& merged) const {
        const auto is_rival = [&](const class_key& name, const saved_definition* type) {
            return std::ranges::any_of(branches, [&](side branch) {
                const auto found = declared_[branch].find(name);
                return found != declared_[branch].end() && found->second != type;
            });
        };
        std::set<const layout*> layouts;
        for (const object& each : merged.objects) {
            if (is_ordinary(each)) {
                layouts.insert(each.type);
            }
        }
        return std::ranges::any_of(layouts, [&](const layout* each) {
            return std::ranges::any_of(each->levels, [&](const saved_definition* level) {
                return is_rival({level->code, level->name}, level);
            });
        });
    }

    class_plan& plan_for(const class_key& name) {
        const auto [entry, is_new] = classes_.try_emplace(name, class_plan{name});
        class_plan& plan = entry->second;
        if (!is_new) {
            return plan;
        }
        three<const saved_definition*> versions = for_each_side([&](side each) {
            const auto found = declared_[each].find(name);
            return found == declared_[each].end() ? nullptr : found->second;
        });
        // A branch that has no object of the class says nothing about it.
        for (const side branch : branches) {
            if (versions[branch] == nullptr) {
                versions[branch] = versions[versions[base] != nullptr ? base : opposite(branch)];
            }
        }
        plan.is_broken = versions[ours] == nullptr;
        if (!plan.is_broken) {
            add_bases(plan, versions);
            add_fields(plan, versions);
        }
        plan.is_complete = true;
        return plan;
    }

    void add_bases(class_plan& plan, const three<const saved_definition*>& versions) {
        const auto names = for_each_side([&](side each) {
            std::vector<class_key> all;
            for (std::size_t index = 0;
                 versions[each] != nullptr && index < versions[each]->bases.size(); ++index) {
                all.emplace_back(versions[each]->bases[index]->code,
                                 versions[each]->bases[index]->name);
            }
            return all;
        });
        std::set<const field_plan*> seen;
        for (const class_key& name : changed_one(names)) {
            class_plan& inherited = *plan.bases.emplace_back(&plan_for(name));
            plan.is_broken = plan.is_broken || inherited.is_broken || !inherited.is_complete;
            for (field_plan* const each : inherited.fields) {
                if (seen.insert(each).second) {
                    plan.fields.push_back(each);
                }
            }
        }
    }

    void add_fields(class_plan& plan, const three<const saved_definition*>& versions) {
        three<std::vector<std::string_view>> names;
        std::map<std::string_view, type_versions> types;
        for (const side each : all_sides) {
            for (std::size_t index = 0;
                 versions[each] != nullptr && index < versions[each]->fields.size(); ++index) {
                const saved_type& field = versions[each]->fields[index];
                names[each].push_back(field.name);
                types[field.name][each] = work_.types.intern(detail::value_type_of(field));
            }
        }
        std::set<std::string_view> inherited;
        for (const field_plan* const each : plan.fields) {
            plan.is_broken = !inherited.insert(each->name).second || plan.is_broken;
        }
        for (const std::string_view name : merge_names(names)) {
            if (!inherited.contains(name)) {
                plan.own.push_back({name, newest_of(types[name]), work_.joiner.join(types[name])});
                plan.fields.push_back(&plan.own.back());
            }
        }
    }

    /// Null if the layout's objects are to stay as they are.
    const layout_plan* plan_for(const layout& type) {
        const auto [entry, is_new] = layouts_.try_emplace(&type);
        if (is_new) {
            class_plan& target = plan_for({type_code::object, type.name()});
            if (!target.is_broken) {
                layout_plan& plan = entry->second.emplace(layout_plan{&target, {}});
                for (const field_plan* const each : target.fields) {
                    const auto found =
                        std::ranges::find(type.slots, each->name, &layout::slot::name);
                    plan.sources.push_back(
                        found == type.slots.end()
                            ? no_partner
                            : static_cast<std::size_t>(found - type.slots.begin()));
                }
            }
        }
        return entry->second ? &*entry->second : nullptr;
    }

    /// Notes what the object's values need, and returns whether they fit the class.
    bool survey(const object& each, const layout_plan& plan) {
        std::vector<value> values = values_of(work_, each);
        std::vector<value> placed;
        for (std::size_t index = 0; index < plan.sources.size(); ++index) {
            const std::size_t source = plan.sources[index];
            const value own = placed.emplace_back(
                source == no_partner ? value{} : std::exchange(values[source], {}));
            if (own && !convert_.convert_whole(own, plan.target->fields[index]->joined)) {
                return false;
            }
        }
        if (std::ranges::any_of(values,
                                [](const value& left) { return static_cast<bool>(left); })) {
            return false;
        }
        for (std::size_t index = 0; index < placed.size(); ++index) {
            field_plan& field = *plan.target->fields[index];
            field.is_omissible = field.is_omissible || !placed[index];
            if (placed[index] && !convert_.convert_whole(placed[index], field.newest)) {
                field.newest = field.joined;
            }
        }
        return true;
    }

    const saved_definition* define(class_plan& plan) {
        if (plan.made == nullptr) {
            saved_definition made;
            made.code = plan.name.first;
            made.name = plan.name.second;
            for (class_plan* const each : plan.bases) {
                made.bases.push_back(define(*each));
            }
            for (const field_plan& each : plan.own) {
                made.fields.push_back(make_field(each.name, *each.newest, each.is_omissible));
            }
            plan.made = work_.types.intern(std::move(made));
        }
        return plan.made;
    }

    void rewrite(object& each, const layout_plan& plan) {
        const layout* const type = work_.types.layout_of(*define(*plan.target)).value();
        if (type == each.type) {
            return;
        }
        const std::vector<value> olds = values_of(work_, each);
        std::vector<value> values(plan.sources.size());
        for (std::size_t index = 0; index < values.size(); ++index) {
            if (const std::size_t source = plan.sources[index];
                source != no_partner && olds[source]) {
                values[index] = convert_.convert_whole(olds[source], type->slots[index].type);
            }
        }
        each.type = type;
        each = with_values(work_, each, values);
    }

    workspace& work_;
    converter convert_;
    three<std::map<class_key, const saved_definition*>> declared_;
    std::map<class_key, class_plan> classes_;
    std::map<const layout*, std::optional<layout_plan>> layouts_;
};

} // namespace

void unify_classes(workspace& work, const three<version>& versions, version& merged) {
    class_unifier{work, versions}.run(merged);
}

} // namespace tool::merging
