#pragma once

#include <keel/imgui/editor.hpp>

#include <keel/imgui/text.hpp>
#include <keel/inspect/inspect.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>

namespace keel::inline KEEL_ABI::imgui::detail {

inline subject subject_of(const row& shown, std::string_view verb) {
    const std::string path = shown.targets[0].path();
    const std::string name = one_line(path.empty() ? shown.label : path, 60);
    return {shown.key, std::string{verb} + (name.empty() ? "" : " ") + name, shown.targets,
            shown.is_draft};
}

/// Whether a typed value still waits, and nothing else has changed its targets meanwhile.
inline bool can_finish_typing(const gesture& each) {
    for (std::size_t index = 0; index < each.last_seen.size(); ++index) {
        if (each.last_seen[index].differs_from(each.edited.targets[index])) {
            return false;
        }
    }
    return !each.last_seen.empty();
}

bool editor::has_unwritten_text() const noexcept {
    return std::ranges::any_of(
        gestures_, [](const std::unique_ptr<gesture>& each) { return !each->last_seen.empty(); });
}

void editor::begin_frame(bool is_new, bool was_hidden) {
    if (is_new) {
        messages.clear();
    }
    std::erase_if(gestures_, [&](const std::unique_ptr<gesture>& each) {
        return (is_new && each->is_borrowed) || (was_hidden && !can_finish_typing(*each));
    });
    for (const std::unique_ptr<gesture>& each : gestures_) {
        each->is_held = false;
        if (is_new) {
            each->edited.shown_at = 0;
        }
        if (was_hidden) {
            each->widget = 0; // Its box was left when the panel was hidden.
        } else if (!each->is_stopped && ImGui::IsKeyPressed(ImGuiKey_Escape, false)) {
            each->is_stopped = each->must_restore = true;
            messages.erase(each->edited.shown_at);
        }
    }
}

void editor::request(const row& shown, std::string_view verb, edit_function edit) {
    pending_.push_back({subject_of(shown, verb), std::move(edit)});
}

gesture* editor::find(const char* widget) const {
    const auto found = std::ranges::find(gestures_, ImGui::GetID(widget), &gesture::widget);
    return found != gestures_.end() ? found->get() : nullptr;
}

gesture& editor::hold(const char* widget, const row& shown) {
    gesture* current = find(widget);
    if (current == nullptr) {
        current = gestures_.emplace_back(std::make_unique<gesture>()).get();
        current->widget = ImGui::GetID(widget);
        current->edited = subject_of(shown, "Change");
        current->is_borrowed = std::ranges::any_of(shown.targets, [](const cursor& each) {
            return each.types() != nullptr && !each.owner();
        });
    }
    current->is_held = true;
    return *current;
}

bool editor::apply(const subject& edited, const edit_function& edit, transaction& changes,
                   const options& given) {
    for (const cursor& target : edited.targets) {
        // An object may die in the middle of a gesture, or by the edit of an earlier one.
        const result<void> status = target ? edit(changes, target) : result<void>{};
        if (!status) {
            const ref<any_object> owner = edited.targets.size() > 1 ? target.owner() : nullptr;
            const std::string name =
                owner ? name_of(keel::inspect(*target.types(), *owner), given) + ": " : "";
            messages[edited.shown_at] = {name + changes.roll_back(status.error()).reason()};
            return false;
        }
    }
    messages.erase(edited.shown_at);
    if (!changes.note.empty()) {
        messages[edited.shown_at] = {changes.note, false};
    }
    return true;
}

bool editor::record(const subject& edited, const transaction& changes, const options& given,
                    bool merges) {
    if (edited.is_draft) {
        return false;
    }
    if (const result<void> status = changes.record(given.history, edited.undo_label, merges);
        !status) {
        messages[edited.shown_at] = {status.error().reason()};
    }
    return changes.has_changed();
}

/// Reads the values that Escape puts back, and watches for an undo that makes them stale.
inline void keep_originals(gesture& current, history* edits) {
    for (const cursor& target : current.edited.targets) {
        current.originals.emplace_back(target);
    }
    current.is_recorded = false;
    if (edits != nullptr && !current.edited.is_draft) {
        current.undo_watch = edits->changed().connect([&current](history_event event) {
            if (event == history_event::undone || event == history_event::redone ||
                event == history_event::cleared) {
                current.originals.clear();
                current.is_stopped = current.is_stopped || !current.is_typing;
            }
        });
    }
}

bool editor::advance(gesture& current, const options& given) {
    const std::vector<cursor>& targets = current.edited.targets;
    transaction changes{targets.size() > 1};
    const bool has_change = current.change && !current.is_stopped;
    current.last_seen.clear();
    if (has_change && current.waits_for_end && current.is_held) {
        for (const cursor& target : targets) {
            current.last_seen.emplace_back(target);
        }
    } else if (has_change) {
        const gesture::change_function change = std::exchange(current.change, nullptr);
        if (current.originals.empty()) {
            keep_originals(current, given.history);
        }
        // A setter may undo, which clears the gesture's own list.
        const std::vector<saved_value> originals = current.originals;
        const auto set_one = [&](transaction& all, const cursor& target) {
            const auto index = static_cast<std::size_t>(&target - targets.data());
            const result<value> next = change(originals[index].get(), target);
            return next ? all.set(target, *next) : next.error();
        };
        // The start of a refused text must not stay as the value.
        current.must_restore = !apply(current.edited, set_one, changes, given) && current.is_typing;
    }
    if (std::exchange(current.must_restore, false)) {
        for (std::size_t index = 0; index < current.originals.size(); ++index) {
            const saved_value old = current.originals[index];
            const cursor& target = targets[index];
            const result<void> status =
                old.differs_from(target)
                    ? changes.change(target, [&] { return old.write_to(target); })
                    : result<void>{};
            if (!status) {
                messages[current.edited.shown_at] = {"the old value cannot be put back: " +
                                                     status.error().reason()};
            }
        }
    }
    history* const edits = current.edited.is_draft ? nullptr : given.history;
    if (edits != nullptr && changes.has_changed() && !std::exchange(current.is_recorded, true)) {
        edits->end_merge();
    }
    const bool has_changed = record(current.edited, changes, given, true);
    if (edits != nullptr && current.is_recorded && !current.is_held) {
        edits->end_merge();
    }
    return has_changed;
}

bool editor::end_frame(const options& given) {
    bool has_changed = false;
    for (const std::unique_ptr<gesture>& each : gestures_) {
        has_changed = advance(*each, given) || has_changed;
    }
    std::erase_if(gestures_, [](const std::unique_ptr<gesture>& each) { return !each->is_held; });
    for (const pending_edit& each : std::exchange(pending_, {})) {
        transaction changes{each.edited.targets.size() > 1};
        apply(each.edited, each.edit, changes, given);
        has_changed = record(each.edited, changes, given, false) || has_changed;
    }
    return has_changed;
}

} // namespace keel::inline KEEL_ABI::imgui::detail
