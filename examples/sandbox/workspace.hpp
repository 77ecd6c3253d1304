#pragma once

#include "game.hpp"
#include "scripts.hpp"

#include <filesystem>
#include <optional>
#include <string>

/// An open room: its file, its undo history, and playing it. This needs no window.
class Workspace {
public:
    /// The key of the room's file in the folder.
    static constexpr const char* room_key = "room.json";

    explicit Workspace(std::filesystem::path folder);

    /// Call it once, first. It fails if the room cannot be loaded.
    keel::result<void> open();

    /// Reloads the files that have changed, but never over unsaved edits.
    void follow_files();
    /// Loads the room's file, as a step that can be undone. A game that is being played goes on.
    void reload();
    /// Saves the room, unless that would overwrite changes that were made to its file.
    void save();
    /// Saves the room whatever the file holds. Neither does anything while the game is played.
    void overwrite();

    /// Starts the game. `stop` takes back all that happens from here on.
    void play();
    void stop();
    void update(Input input, float seconds);

    [[nodiscard]] bool is_playing() const { return before_play_.has_value(); }
    /// Why the room lacks the latest changes to its file. It is empty if the room has them.
    [[nodiscard]] const std::string& file_problem() const { return file_problem_; }

    /// Shows the error, or else `success` if there is one. Returns whether all went well.
    bool report(const keel::result<void>& outcome, const std::string& success = "");

    keel::asset_cache assets{types};
    /// Once open, it stays the same object, whatever is reloaded, undone or restored.
    keel::ref<Room> room;
    keel::history edits{types, room, {.context = assets}};
    std::string status;
    bool is_status_an_error = false;

private:
    keel::result<void> load_file();
    keel::result<void> load_file_in_play();
    /// Takes the snapshot for `end_game`, and then applies `progress` if there is any.
    keel::result<void> start_game(const keel::patch* progress);
    keel::result<void> end_game();

    std::filesystem::path folder_;
    keel::folder_watcher watcher_{folder_};
    std::string file_problem_;
    keel::flow::host host_{types, assets};
    std::optional<keel::snapshot> before_play_;
    std::optional<Scripts> scripts_;
};
