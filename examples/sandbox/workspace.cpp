#include "workspace.hpp"

#include <keel/json.hpp>

#include <iostream>
#include <span>
#include <utility>

Workspace::Workspace(std::filesystem::path folder) : folder_(std::move(folder)) {
    assets.add_loader<Script>([](std::span<const std::byte> bytes) {
        return Script{{reinterpret_cast<const char*>(bytes.data()), bytes.size()}};
    });
    assets.reloaded.connect([this](std::string_view key) {
        scripts_.reset();
        report({}, "Reloaded " + std::string{key});
    });
}

keel::result<void> Workspace::open() {
    const keel::result<keel::folder> files = keel::folder::open(folder_);
    if (!files) {
        return files.error();
    }
    assets.mount(*files);
    const keel::result<void> loaded =
        keel::load_json_into(types, room, folder_ / room_key, {.context = assets});
    if (loaded && !room) {
        return keel::error{keel::errc::bad_value, "the file's root is null, and not a Room"};
    }
    return loaded.and_then([&] { return edits.mark_saved(); }).and_then([&] {
        return edits.clear();
    });
}

void Workspace::follow_files() {
    for (const std::string& key : watcher_.poll()) {
        if (key != room_key) {
            report(assets.reload(key));
        } else if (edits.is_saved()) {
            reload();
        } else {
            file_problem_ = key + " has changed, and the room has unsaved edits";
        }
    }
    assets.update();
}

keel::result<void> Workspace::load_file() {
    return keel::load_json_into(types, *room, folder_ / room_key, {.context = assets})
        .and_then([&] { return edits.commit("Reload"); })
        .and_then([&] { return edits.mark_saved(); });
}

keel::result<void> Workspace::load_file_in_play() {
    // Take the game's progress off the room, load, and put the progress back where it still fits.
    return keel::diff(*before_play_, *room).and_then([&](const keel::patch& progress) {
        return end_game().and_then([&] {
            const keel::result<void> loaded = load_file();
            const keel::result<void> resumed = start_game(&progress);
            return loaded ? resumed : loaded;
        });
    });
}

void Workspace::reload() {
    const keel::result<void> loaded = is_playing() ? load_file_in_play() : load_file();
    file_problem_ = report(loaded, std::string{"Reloaded "} + room_key) ? "" : status;
}

void Workspace::save() {
    follow_files();
    if (!file_problem_.empty()) {
        report(keel::error{keel::errc::pending, "Not saved: that would lose the file's changes"});
    } else {
        overwrite();
    }
}

void Workspace::overwrite() {
    if (!is_playing() && report(keel::save_json(types, room, folder_ / room_key))) {
        watcher_.mark_seen(room_key);
        file_problem_.clear();
        report(edits.mark_saved(), std::string{"Saved "} + room_key);
    }
}

void Workspace::play() {
    if (!report(start_game(nullptr), "Playing") && is_playing()) {
        report(end_game());
    }
}

void Workspace::stop() {
    scripts_.reset();
    report(end_game(), "Stopped");
}

keel::result<void> Workspace::start_game(const keel::patch* progress) {
    const keel::result<keel::snapshot> state = keel::take_snapshot(types, *room);
    if (!state) {
        return state.error();
    }
    before_play_ = *state;
    keel::result<void> applied;
    if (progress != nullptr) {
        applied =
            keel::apply(types, *progress, *room, {.stale = keel::stale::skip, .context = assets});
    }
    return applied && room->logic ? room->logic->start(host_) : applied;
}

keel::result<void> Workspace::end_game() {
    return keel::restore(*before_play_, *room, {.context = assets}).transform([&] {
        before_play_.reset();
    });
}

void Workspace::update(Input input, float seconds) {
    const std::vector<keel::ref<Player>> players = all_of<Player>(*room);
    if (!is_playing() || players.empty()) {
        return;
    }
    if (!scripts_) {
        scripts_.emplace(keel::lua::options{
            .context = assets,
            .on_error = [this](const keel::error& problem) { report(problem); },
            .instruction_limit = 1'000'000, // so that an endless loop is an error
        });
    }
    for (const keel::ref<Guard>& guard : all_of<Guard>(*room)) {
        assets.resolve(guard->script);
        report(scripts_->steer(*guard, *players[0], *room));
    }
    for (const keel::ref<Thing>& thing : room->things()) {
        thing->update({*room, *players[0], input, seconds});
    }
    if (room->logic) {
        report(room->logic->update(seconds));
    }
}

bool Workspace::report(const keel::result<void>& outcome, const std::string& success) {
    if (const std::string text = outcome ? success : outcome.error().message(); !text.empty()) {
        status = text;
        is_status_an_error = !outcome;
        std::cout << status << '\n' << std::flush;
    }
    return outcome.has_value();
}
