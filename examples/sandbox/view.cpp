#include "view.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace {

constexpr ImU32 floor_colour = IM_COL32(36, 41, 56, 255);
constexpr ImU32 grid_colour = IM_COL32(43, 49, 66, 255);
constexpr ImU32 stone = IM_COL32(84, 94, 122, 255);
constexpr ImU32 dark = IM_COL32(24, 27, 38, 255);
constexpr ImU32 white = IM_COL32(236, 239, 246, 255);
constexpr ImU32 amber = IM_COL32(245, 178, 72, 255);
constexpr ImU32 green = IM_COL32(110, 220, 150, 255);
constexpr ImU32 blue = IM_COL32(98, 178, 255, 255);
constexpr ImU32 pink = IM_COL32(255, 130, 200, 255);
constexpr ImU32 red = IM_COL32(240, 96, 96, 255);

/// Shapes, measured in tiles.
struct Pen {
    const View& view;
    ImDrawList& list = *ImGui::GetWindowDrawList();

    void box(Vec2 centre, Vec2 size, ImU32 colour, float rounding = 0) const {
        list.AddRectFilled(view.to_screen(centre - (size * 0.5F)),
                           view.to_screen(centre + (size * 0.5F)), colour, rounding * view.scale);
    }
    /// With four sides it is a diamond.
    void disc(Vec2 centre, float radius, ImU32 colour, int sides = 48) const {
        list.AddNgonFilled(view.to_screen(centre), radius * view.scale, colour, sides);
    }
    void line(Vec2 from, Vec2 to, ImU32 colour, float width) const {
        list.AddLine(view.to_screen(from), view.to_screen(to), colour, width * view.scale);
    }
    void label(Vec2 centre, const std::string& text, ImU32 colour) const {
        const ImVec2 pixels = ImGui::CalcTextSize(text.c_str());
        const Vec2 size = Vec2{pixels.x, pixels.y} * (1 / view.scale);
        box(centre, size + Vec2{0.6F, 0.25F}, colour, 0.2F);
        list.AddText(view.to_screen(centre - (size * 0.5F)), white, text.c_str());
    }
    void figure(const Actor& actor, ImU32 colour) const {
        const Vec2 gaze = actor.heading * (0.12F / std::max(length(actor.heading), 0.1F));
        disc(actor.centre(), actor.width / 2, colour);
        disc(actor.centre() + gaze + Vec2{-0.12F, -0.04F}, 0.07F, dark);
        disc(actor.centre() + gaze + Vec2{0.12F, -0.04F}, 0.07F, dark);
    }
};

void draw_thing(const Pen& pen, const Thing& thing) {
    const Vec2 at = thing.centre();
    const Vec2 size{thing.width, thing.height};
    keel::visit<game_types>(
        thing, [&](const Wall&) { pen.box(at, size, stone); },
        [&](const Door& door) { // two leaves, which slide apart along its longer side
            const Vec2 along = size.x > size.y ? Vec2{size.x, 0} : Vec2{0, size.y};
            const float leaf = (1 - (door.gap * 0.9F)) * 0.49F;
            for (const float side : {-1.0F, 1.0F}) {
                pen.box(at + (along * (side * (1 - leaf) / 2)), size - (along * (1 - leaf)),
                        door.is_open ? green : amber);
            }
        },
        [&](const Lever& lever) {
            const Vec2 tip = at + Vec2{lever.is_on ? 0.3F : -0.3F, -0.3F};
            pen.line(at + Vec2{0, 0.25F}, tip, white, 0.09F);
            pen.box(at + Vec2{0, 0.3F}, {0.7F, 0.25F}, stone, 0.1F);
            pen.disc(tip, 0.16F, lever.is_on ? green : red);
        },
        [&](const Plate& plate) {
            pen.box(at, size, plate.is_down ? green : stone, 0.15F);
            pen.box(at, size - Vec2{0.2F, 0.2F}, grid_colour, 0.1F);
            pen.label(at, size.x > 1.5F ? plate.name : "", 0);
        },
        [&](const Gem& gem) {
            const std::array colours{green, blue, pink};
            if (!gem.is_taken) {
                pen.disc(at, size.x / 2, colours[static_cast<std::size_t>(gem.colour) % 3], 4);
                pen.disc(at, size.x / 5, white, 4);
            }
        },
        [&](const Stairs&) {
            pen.box(at, size, dark);
            for (const float step : {-0.3F, 0.0F, 0.3F}) {
                pen.box(at + Vec2{0, step * size.y}, {size.x * (0.6F - step), size.y / 5}, stone);
            }
        },
        [&](const Player& player) { pen.figure(player, white); },
        [&](const Guard& guard) {
            pen.disc(at, guard.sight, ImGui::GetColorU32(red, guard.is_alert ? 0.2F : 0.07F));
            pen.figure(guard, red);
        });
}

} // namespace

View::View(const Room& room) {
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImVec2 space = ImGui::GetContentRegionAvail();
    scale =
        std::clamp(std::min(space.x / (room.width + 1), space.y / (room.height + 4)), 1.0F, 200.0F);
    origin = Vec2{corner.x + (space.x / 2), corner.y + (space.y / 2)} - (room.position * scale);
}

ImVec2 View::to_screen(Vec2 point) const {
    const Vec2 pixel = origin + (point * scale);
    return {pixel.x, pixel.y};
}

Vec2 View::to_room(ImVec2 pixel) const {
    return (Vec2{pixel.x, pixel.y} - origin) * (1 / scale);
}

void draw_room(const View& view, Room& room) {
    const Pen pen{view};
    const Vec2 half = Vec2{room.width, room.height} * 0.5F;
    pen.box(room.position, half * 2, floor_colour);
    for (int row = 0; row < 30; ++row) {
        for (int column = row % 2; column < 30; column += 2) {
            const Vec2 tile =
                room.position - half +
                Vec2{static_cast<float>(column) + 0.5F, static_cast<float>(row) + 0.5F};
            if (room.covers(tile)) {
                pen.box(tile, {1, 1}, grid_colour);
            }
        }
    }
    for (const keel::ref<Thing>& thing : room.things()) {
        draw_thing(pen, *thing);
    }
    pen.label(room.position - Vec2{0, half.y + 1}, room.message, 0);
    for (const keel::ref<Player>& player : all_of<Player>(room)) {
        pen.label(room.position + Vec2{half.x - 1.5F, -half.y - 1},
                  "Gems: " + std::to_string(player->gems), floor_colour);
    }
}

void draw_wires(const View& view, Room& room) {
    const Pen pen{view};
    std::map<const keel::any_object*, Vec2> places;
    for (const keel::ref<Thing>& thing : room.things()) {
        places[thing.get()] = thing->centre();
    }
    places.erase(&room); // or each message would be a wire to the middle of the floor

    std::map<std::string, Vec2> labels;
    if (room.logic) {
        const float spacing = room.width / static_cast<float>(room.logic->nodes().size() + 1);
        Vec2 place = room.position + Vec2{-room.width / 2, (room.height / 2) + 1};
        for (const auto& [name, node] : room.logic->nodes()) {
            place.x += spacing;
            places[node.get()] = labels[name] = place;
        }
        places.erase(nullptr);
    }
    for (const auto& [object, from] : places) {
        for (const keel::wire_info& wire : keel::wires_from(*object)) {
            if (!wire.target_key.empty()) { // it leads into another file
                pen.label(from + Vec2{0, 1},
                          std::string{wire.target_key} + ":" + std::string{wire.target_id}, dark);
            } else if (const auto to = places.find(wire.target.get()); to != places.end()) {
                const Vec2 way = to->second - from;
                const Vec2 gap = way * (0.6F / std::max(length(way), 1.2F));
                pen.line(from + gap, to->second - gap, ImGui::GetColorU32(blue, 0.4F), 0.04F);
                pen.disc(to->second - gap, 0.1F, blue);
            }
        }
    }
    for (const auto& [name, place] : labels) {
        pen.label(place, name, IM_COL32(46, 84, 132, 255));
    }
}

void draw_outline(const View& view, const Thing& thing) {
    const Vec2 half = Vec2{thing.width + 0.25F, thing.height + 0.25F} * 0.5F;
    ImGui::GetWindowDrawList()->AddRect(view.to_screen(thing.centre() - half),
                                        view.to_screen(thing.centre() + half), amber, 4);
}
