#pragma once

#include <keel/imgui/override_controls.hpp>

#include <keel/format/attachments.hpp>
#include <keel/imgui/controls.hpp>
#include <keel/imgui/transaction.hpp>
#include <keel/prefab/prefab.hpp>

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::imgui::detail {

/// The path that the calls on prefabs take for one of a row's targets. It is empty for an object.
inline std::string override_path(std::string_view signal_name, const cursor& target) {
    return signal_name.empty() ? target.path() : std::string{signal_name};
}

inline bool is_saved_place(const row& shown) {
    for (const row* each = &shown; each != nullptr && !each->targets.empty(); each = each->parent) {
        if (each->targets[0].what() == cursor::kind::object) {
            return each != &shown || !shown.signal_name.empty();
        }
        if (each->is_field && each->field.is_transient()) {
            return false;
        }
    }
    return !shown.targets.empty();
}

bool can_override(const sheet& page, const row& shown) {
    const override_cache& cache = page.state.overrides;
    return cache.has_instances() && !shown.is_draft &&
           std::ranges::any_of(shown.targets,
                               [&](const cursor& each) { return cache.find(each) != nullptr; }) &&
           is_saved_place(shown);
}

override_mark mark_of(const sheet& page, const row& shown) {
    override_mark mark = override_mark::none;
    for (const cursor& each : shown.targets) {
        const instance_facts* const facts = page.state.overrides.find(each);
        if (facts != nullptr && !facts->paths.empty()) {
            mark = (std::max)(mark, facts->mark_of(override_path(shown.signal_name, each)));
        }
        if (mark == override_mark::own) {
            break;
        }
    }
    return mark;
}

float paint_mark(override_mark mark, float top, float right) {
    if (mark == override_mark::none) {
        return right;
    }
    if (mark == override_mark::own) {
        const ImVec2 corner = ImGui::GetItemRectMin();
        ImGui::GetWindowDrawList()->AddRectFilled(
            corner, {corner.x + (ImGui::GetFontSize() / 4), ImGui::GetItemRectMax().y},
            ImGui::GetColorU32(ImGuiCol_CheckMark));
    }
    const float start = right - ImGui::GetFontSize();
    paint_text({start, top}, right, "*", ImGuiCol_CheckMark);
    return start;
}

enum class prefab_action { revert, apply, pin, unpack };

inline result<void> run_action(prefab_action action, const catalog& types, any_object& object,
                               std::string_view path) {
    switch (action) {
    case prefab_action::revert:
        return revert(types, object, path);
    case prefab_action::apply:
        return apply_to_prefab(types, object, path);
    case prefab_action::pin:
        return pin(types, object, path);
    default:
        return unpack(types, object);
    }
}

/// Whether the action has anything to do at a place of an object.
inline bool is_wanted(prefab_action action, const cursor& target, const instance_facts& facts,
                      std::string_view path) {
    if (facts.key.empty() || action == prefab_action::unpack) {
        return facts.is_root;
    }
    // If the overrides are not known, the action itself says why.
    if (action == prefab_action::pin || !facts.problem.empty()) {
        return true;
    }
    if (!path.empty() || !facts.is_root) {
        return path.empty() ? !facts.paths.empty() : facts.mark_of(path) != override_mark::none;
    }
    // A root stands for its whole instance, where `revert` also drops orphaned overrides.
    if (action == prefab_action::revert) {
        return true;
    }
    const result<patch> all = overrides(*target.types(), *target.owner());
    return !all || !all->empty();
}

/// Finds two instances that would write different values to one place of their prefab. The first
/// would then follow the second, and lose its own value.
class clash_finder {
public:
    result<void> add(const cursor& target, const instance_facts& facts, const std::string& path) {
        const ref<any_object> root = facts.root.lock();
        // An id inside an instance is that of its root, and then the one in the prefab.
        std::string_view member = persistent_id(*target.owner());
        if (const std::string_view start = persistent_id(*root); member.starts_with(start)) {
            member.remove_prefix(start.size());
        }
        const auto [first, is_new] =
            seen_.try_emplace(facts.key + '\n' + std::string{member} + '\n' + path, target);
        if (is_new || !saved_value{first->second}.differs_from(target)) {
            return {};
        }
        return error{errc::bad_value, "two instances of " + facts.key +
                                          " could overwrite each other; apply one at a time"};
    }

private:
    std::map<std::string, cursor> seen_;
};

/// Asks for an action on those of the row's targets that need it, as one step.
inline void request_action(sheet& page, const row& shown, std::string_view verb,
                           prefab_action action) {
    // The cache may be out of date, so it is not asked.
    row chosen = shown.showing({});
    clash_finder clashes;
    result<void> allowed;
    for (const cursor& each : shown.targets) {
        instance_facts facts;
        if (const ref<any_object> object = each.owner()) {
            facts.read(*each.types(), *object);
        }
        const std::string path = override_path(shown.signal_name, each);
        if (is_wanted(action, each, facts, path)) {
            chosen.targets.push_back(each);
            if (allowed && action == prefab_action::apply && shown.signal_name.empty()) {
                allowed = clashes.add(each, facts, path);
            }
        }
    }
    page.state.overrides.note_change();
    if (chosen.targets.empty()) {
        return;
    }
    // If a later object refuses, the earlier ones are put back. A file that is written stays.
    const bool keeps_old_state = chosen.targets.size() > 1 && action != prefab_action::apply;
    const auto edit = [=, signal_name = std::string{shown.signal_name}](
                          transaction& changes, const cursor& target) -> result<void> {
        const catalog& types = *target.types();
        const ref<any_object> object = target.owner();
        if (keeps_old_state) {
            changes.keep_state_of(types, instance_root(types, *object).value_or(object));
        }
        result<void> status =
            allowed ? run_action(action, types, *object, override_path(signal_name, target))
                    : allowed;
        if (status) {
            changes.add_unknown_change();
        }
        return status;
    };
    page.state.edits.request(chosen, verb, edit);
}

void override_menu(sheet& page, const row& shown, override_mark mark) {
    const bool can_edit = !is_any_read_only(shown.targets);
    const bool has_override = can_edit && mark != override_mark::none;
    if (ImGui::MenuItem("Revert", nullptr, false, has_override)) {
        request_action(page, shown, "Revert", prefab_action::revert);
    }
    if (ImGui::MenuItem("Apply to prefab", nullptr, false, has_override)) {
        request_action(page, shown, "Apply", prefab_action::apply);
    }
    if (shown.signal_name.empty() && ImGui::MenuItem("Pin", nullptr, false, can_edit)) {
        request_action(page, shown, "Pin", prefab_action::pin);
    }
}

void instance_menu(sheet& page, const row& objects, bool has_root) {
    const auto item = [&](const char* label, prefab_action action, bool is_enabled) {
        if (ImGui::MenuItem(label, nullptr, false, is_enabled)) {
            // Without a label of the row's, the undo step is named as the item is.
            row unnamed = objects;
            unnamed.label.clear();
            request_action(page, unnamed, label, action);
        }
    };
    item("Revert all", prefab_action::revert, true);
    item("Apply all", prefab_action::apply, true);
    item("Unpack", prefab_action::unpack, has_root);
}

} // namespace keel::inline KEEL_ABI::imgui::detail
