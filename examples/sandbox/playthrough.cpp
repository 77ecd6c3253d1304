#include "playthrough.hpp"

#include <keel/json.hpp>

#include <algorithm>
#include <utility>

Playthrough::Playthrough(keel::asset_cache& assets,
                         std::function<void(const keel::error&)> on_error)
    : assets_(assets), on_error_(std::move(on_error)) {}

keel::result<void> Playthrough::start() {
    for (const char* const key : room_keys) {
        if (!rooms[key]) { // a save game has the rooms that there were in its day
            const keel::result<keel::ref<Room>> room = keel::instantiate<Room>(assets_, key);
            if (!room) {
                return room.error();
            }
            rooms[key] = *room;
        }
    }
    std::erase_if(rooms, [](const auto& entry) { return !entry.second; });
    for (const auto& [key, room] : rooms) {
        assets_.place(key, room); // links into that file now lead into this game
    }
    return {};
}

keel::result<void> Playthrough::load(const std::filesystem::path& file) {
    return keel::load_json<decltype(rooms)>(types, file, {.context = assets_})
        .and_then([&](const auto& saved) {
            rooms = saved;
            return start();
        });
}

keel::result<void> Playthrough::save(const std::filesystem::path& file) const {
    return keel::save_json(types, rooms, file);
}

Room& Playthrough::current_room() const {
    for (const auto& [key, room] : rooms) {
        if (!all_of<Player>(*room).empty()) {
            return *room;
        }
    }
    return *rooms.at(room_keys[0]);
}

void Playthrough::update(Input input, float seconds) {
    for (const auto& [key, room] : rooms) { // timers run on in the rooms that the player has left
        if (room->logic) {
            check(room->logic->running() ? room->logic->update(seconds)
                                         : room->logic->start(host_));
        }
    }
    Room& room = current_room();
    const std::vector<keel::ref<Player>> players = all_of<Player>(room);
    if (players.empty()) {
        return;
    }
    const Step step{room, *players[0], input, seconds};
    steer_guards(step);
    for (const keel::ref<Thing>& thing : room.things()) {
        thing->update(step);
    }
    if (input.uses) {
        take_stairs(step);
    }
}

void Playthrough::steer_guards(const Step& step) {
    if (!scripts_) {
        scripts_.emplace(keel::lua::options{
            .context = assets_,
            .on_error = on_error_,
            .instruction_limit = 1'000'000, // so that an endless loop is an error
        });
    }
    for (const keel::ref<Guard>& guard : all_of<Guard>(step.room)) {
        assets_.resolve(guard->script);
        check(scripts_->steer(*guard, step.player, step.room));
    }
}

void Playthrough::take_stairs(const Step& step) const {
    for (const keel::ref<Stairs>& stairs : all_of<Stairs>(step.room)) {
        if (!stairs->covers(step.player.centre(), 0.3F)) {
            continue;
        }
        const keel::ref<Thing> end = stairs->leads_to.lock();
        if (!end) {
            on_error_(stairs->leads_to.error());
            return;
        }
        for (const auto& [key, room] : rooms) {
            if (std::ranges::count(room->things(), end) != 0) {
                const keel::ref<Player> player{&step.player};
                step.room.remove(*player);
                room->children.emplace_back(player);
                player->position = end->centre() - room->centre();
                return;
            }
        }
    }
}

void Playthrough::check(const keel::result<void>& outcome) const {
    if (!outcome) {
        on_error_(outcome.error());
    }
}
