#pragma once

#include <keel/imgui/outline.hpp>

#include <keel/imgui/controls.hpp>
#include <keel/imgui/dragged_objects.hpp>
#include <keel/imgui/row.hpp>
#include <keel/imgui/text.hpp>
#include <keel/imgui/tree_rows.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace keel::inline KEEL_ABI::imgui::detail {

void outline::reveal(const cursor& object) {
    to_reveal_ = object;
    reveal_walk_.reset();
}

void outline::continue_reveal(const cursor& root) {
    if (!to_reveal_ || !filter_.empty()) {
        return;
    }
    if (!reveal_walk_) {
        reveal_walk_.emplace(root);
    }
    const std::uint64_t wanted = to_reveal_.identity();
    const bool is_done = reveal_walk_->run_briefly([&](const held_object& each) {
        if (each.object.identity() == wanted) {
            scroll_to_ = tree_.reveal(reveal_walk_->path());
            first_clicked_ = *scroll_to_;
        }
        return !scroll_to_;
    });
    if (is_done) {
        reveal({});
    }
}

std::vector<held_object> outline::objects_for(const line& shown) const {
    if (!selection.contains(shown.found.object)) {
        return {shown.found};
    }
    std::vector<held_object> objects;
    for (const cursor& each : selection.objects()) {
        objects.push_back(each == shown.found.object ? shown.found : selection.with_holder(each));
    }
    return objects;
}

void outline::click(const line& shown) {
    const ImGuiIO& input = ImGui::GetIO();
    if (!input.KeyCtrl) {
        selection.clear();
    }
    if (input.KeyShift) {
        range_end_ = shown.number;
        return;
    }
    selection.toggle(shown.found);
    first_clicked_ = shown.number;
    // A result is shown in the tree when the search ends.
    reveal(shown.place == nullptr ? shown.found.object : cursor{});
}

void outline::drag(const line& shown, const options& given) {
    const cursor& object = shown.found.object;
    if (object.what() == cursor::kind::object && ImGui::BeginDragDropSource()) {
        const std::span<const cursor> objects =
            selection.contains(object) ? selection.objects() : std::span{&object, 1};
        dragged_ = shown.found;
        set_dragged_objects(objects);
        const std::string text = objects.size() == 1 ? one_line(name_of(object, given))
                                                     : count_of(objects.size(), "object");
        ImGui::TextUnformatted(text.c_str());
        ImGui::EndDragDropSource();
    }
}

void outline::accept_drop(const line& shown) {
    const ImVec2 low = ImGui::GetItemRectMin();
    const ImVec2 high = ImGui::GetItemRectMax();
    if (!are_objects_dragged() || !ImGui::BeginDragDropTarget()) {
        return;
    }
    // The top and the bottom quarter of a row stand for the gaps beside it in its list.
    const child* const item = shown.place != nullptr ? &shown.place->item : nullptr;
    const bool is_in_list = item != nullptr && item->handle && item->container.can_resize() &&
                            !item->container.has_keys();
    const float height = (ImGui::GetMousePos().y - low.y) / (high.y - low.y);
    const bool is_before = is_in_list && (height < 0.25F || !item->node);
    const bool is_after = is_in_list && height > 0.75F && !is_before && !shown.place->is_open;
    drop_place to{shown.found.object};
    if (is_before || is_after) {
        to = {shown.found.holder, item->container, item->index + (is_after ? 1 : 0)};
        const float y = is_after ? high.y : low.y;
        ImGui::GetWindowDrawList()->AddLine({low.x + shown.indent, y}, {high.x, y},
                                            ImGui::GetColorU32(ImGuiCol_DragDropTarget), 2);
    }
    const std::vector<cursor> dropped =
        accept_dragged_objects(to.list ? ImGuiDragDropFlags_AcceptNoDrawDefaultRect : 0);
    if (shown.place != nullptr && !shown.place->is_open && !to.list && has_children(*shown.place)) {
        // Holding the objects over a closed row opens it.
        constexpr double seconds_to_open = 0.7;
        if (held_over_ != shown.number || held_frame_ + 1 != ImGui::GetFrameCount()) {
            held_since_ = ImGui::GetTime();
        } else if (ImGui::GetTime() > held_since_ + seconds_to_open) {
            toggled_ = *shown.place;
        }
        held_over_ = shown.number;
        held_frame_ = ImGui::GetFrameCount();
    }
    if (!dropped.empty() && to.owner) {
        move_ = {{}, to};
        for (const cursor& each : dropped) {
            move_->objects.push_back(each == dragged_.object ? dragged_
                                                             : selection.with_holder(each));
        }
        if (!to.list && shown.place != nullptr && !shown.place->is_open) {
            toggled_ = *shown.place;
        }
    }
    ImGui::EndDragDropTarget();
}

void outline::draw_line(const line& shown, const options& given) {
    const cursor& node = shown.found.object;
    // The id follows the object, so a click or a drag goes on when rows come and go above it.
    const std::uint64_t identity = node.identity();
    const id_scope scope{key_inside(identity, times_shown_[identity]++)};
    const ImVec2 start = ImGui::GetCursorScreenPos();
    const float right = start.x + ImGui::GetContentRegionAvail().x;
    const float text_left = start.x + shown.indent + ImGui::GetFontSize();
    const bool has_arrow = shown.place != nullptr && has_children(*shown.place);

    const bool is_pressed = ImGui::Selectable("##row", selection.contains(node), keeps_popup);
    const float mouse = ImGui::GetMousePos().x;
    const bool is_on_arrow = has_arrow && ImGui::IsItemHovered() && mouse < text_left &&
                             mouse >= start.x + shown.indent - ImGui::GetStyle().ItemSpacing.x;
    if (is_pressed && !is_on_arrow) {
        click(shown);
    }
    if (has_arrow) {
        const ImGuiKey key = shown.place->is_open ? ImGuiKey_LeftArrow : ImGuiKey_RightArrow;
        const bool is_double_click =
            ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
        if ((is_on_arrow ? is_pressed : is_double_click) ||
            (ImGui::IsItemFocused() && ImGui::IsKeyPressed(key, false))) {
            toggled_ = *shown.place;
        }
        paint_arrow({start.x + shown.indent, start.y}, shown.place->is_open);
    }
    paint_names({text_left, start.y}, draw_prefab_tag(start, right, node), shown.found, given);
    if (to_reveal_ && shown.place != nullptr && ImGui::IsItemVisible() && node == to_reveal_) {
        reveal({});
    }

    drag(shown, given);
    accept_drop(shown);
    if (node.what() == cursor::kind::object && shown.found.holder &&
        ImGui::BeginPopupContextItem("menu")) {
        if (ImGui::MenuItem("Delete")) {
            move_ = {objects_for(shown), std::nullopt};
        }
        ImGui::EndPopup();
    }
}

void outline::draw_tree_rows(std::size_t first, std::size_t count, const options& given) {
    const std::vector<tree::entry> rows = tree_.rows(first, count);
    std::size_t least = ~std::size_t{0};
    std::size_t most = 0;
    for (const tree::entry& each : rows) {
        least = (std::min)(least, each.parent->depth);
        most = (std::max)(most, each.parent->depth);
    }
    // Deep in a tree, the levels above the screen take no room, and the others share half the
    // width.
    const float room = ImGui::GetContentRegionAvail().x / 2;
    const float usual = ImGui::GetFontSize();
    const std::size_t hidden = static_cast<float>(most) * usual > room ? least : 0;
    const float step = (std::min)(usual, room / static_cast<float>(most - hidden + 1));
    for (const tree::entry& each : rows) {
        const float indent = std::floor(static_cast<float>(each.parent->depth - hidden) * step);
        draw_line({held_object_of(each), first++, &each, indent}, given);
    }
}

void outline::draw_rows(const options& given) {
    const bool is_searching = !filter_.empty();
    const std::span<const held_object> results = search_.found();
    const std::size_t size = is_searching ? results.size() : tree_.size();
    const float line_height = ImGui::GetTextLineHeightWithSpacing();
    if (const std::optional<std::size_t> row = std::exchange(scroll_to_, std::nullopt)) {
        const float top = static_cast<float>(*row) * line_height;
        if (top < ImGui::GetScrollY() ||
            top + line_height > ImGui::GetScrollY() + ImGui::GetWindowHeight()) {
            ImGui::SetScrollY((std::max)(top - (ImGui::GetWindowHeight() / 2), 0.0F));
        }
    }
    times_shown_.clear();
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(size), line_height);
    while (clipper.Step()) {
        const auto first = static_cast<std::size_t>(clipper.DisplayStart);
        const auto last = static_cast<std::size_t>(clipper.DisplayEnd);
        if (!is_searching) {
            draw_tree_rows(first, last - first, given);
        }
        for (std::size_t number = first; is_searching && number < last; ++number) {
            draw_line({results[number], number}, given);
        }
    }
    if (is_searching && (!search_.is_complete() || results.empty())) {
        ImGui::TextDisabled(search_.is_complete() ? "Nothing matches" : "Searching...");
    }
    if (const std::optional<std::size_t> end = std::exchange(range_end_, std::nullopt)) {
        const std::size_t first = (std::min)(first_clicked_, *end);
        const std::size_t last = (std::min)((std::max)(first_clicked_, *end) + 1, size);
        for (const tree::entry& each : tree_.rows(first, is_searching ? 0 : last - first)) {
            selection.add(held_object_of(each));
        }
        for (std::size_t number = first; is_searching && number < last; ++number) {
            selection.add(results[number]);
        }
    }
}

bool outline::make_move(const pending_move& wanted, const cursor& root, const options& given) {
    const std::size_t count = wanted.objects.size();
    const std::string label = (wanted.to ? "Move " : "Delete ") +
                              (count == 1 ? one_line(name_of(wanted.objects[0].object, given), 60)
                                          : count_of(count, "object"));
    transaction changes{true};
    const result<void> status = wanted.to
                                    ? reparent(changes, root, wanted.objects, *wanted.to, given)
                                    : remove_objects(changes, root, wanted.objects, given);
    refusal_ = status ? "" : changes.roll_back(status.error()).reason();
    if (const result<void> recorded = changes.record(given.history, label, false); !recorded) {
        refusal_ = recorded.error().reason();
    }
    if (status && !wanted.to) {
        for (const held_object& each : wanted.objects) {
            if (selection.contains(each.object)) {
                selection.clear();
            }
        }
    }
    search_.renew();
    return changes.has_changed();
}

bool outline::draw(const cursor& root, const options& given, float height) {
    if (std::exchange(root_, root.identity()) != root.identity()) {
        selection.forget_holders();
        dragged_ = {};
        reveal_walk_.reset();
    }
    selection.drop_dead();
    tree_.refresh(root);

    ImGui::PushID(this);
    const ImVec2 size = available_size();
    const float bottom = ImGui::GetCursorScreenPos().y + (height > 0 ? height : size.y);
    text_box("##search", filter_, "Search", size.x, ImGuiInputTextFlags_EscapeClearsAll);
    if (filter_.empty()) {
        search_ = {};
    } else {
        search_.update(root, filter_, [&](const held_object& each) {
            return matches(name_of(each.object, given, each.role), filter_) ||
                   matches(each.object.type_name(), filter_);
        });
    }
    if (!refusal_.empty() && message_text(refusal_, true, ImGui::GetCursorScreenPos().x + size.x)) {
        refusal_.clear();
    }
    const float rest = (std::max)(bottom - ImGui::GetCursorScreenPos().y, ImGui::GetFrameHeight());
    if (ImGui::BeginChild("##rows", {size.x, rest})) {
        draw_rows(given);
    }
    ImGui::EndChild();
    ImGui::PopID();

    if (const std::optional<tree::entry> row = std::exchange(toggled_, std::nullopt)) {
        tree_.set_open(*row, !row->is_open);
    }
    continue_reveal(root);
    const std::optional<pending_move> wanted = std::exchange(move_, std::nullopt);
    return wanted && make_move(*wanted, root, given);
}

} // namespace keel::inline KEEL_ABI::imgui::detail
