#pragma once

#include "playthrough.hpp"
#include "room_file.hpp"

#include <filesystem>
#include <list>
#include <memory>
#include <string>
#include <vector>

/// The open rooms, the prefabs in their folder, and playing them. This needs no window.
class Workspace {
public:
    Workspace(std::filesystem::path folder, std::filesystem::path save_file);

    /// Call it once, first. It fails if a room cannot be loaded.
    keel::result<void> open();

    /// Reloads the files that have changed, but never over unsaved edits.
    void follow_files();
    /// Loads a room's file, whatever edits the room has. A game that is being played goes on.
    void reload(RoomFile& file);
    /// Saves each room that has edits, unless that would overwrite changes to its file.
    void save();
    /// Saves a room whatever its file holds.
    void overwrite(RoomFile& file);
    [[nodiscard]] bool is_saved() const;

    /// The keys of the files in the folder "prefabs".
    [[nodiscard]] std::vector<std::string> prefabs();
    /// Adds a thing to the current room, as a step that can be undone.
    void add(const keel::ref<Thing>& thing);
    /// Adds an instance of a prefab in the same way. It gives null after an error.
    keel::ref<Thing> place_prefab(const std::string& key);
    /// Writes a thing of the current room to a new prefab that has its name, and makes it an
    /// instance of that.
    void make_prefab(Thing& thing);

    /// Starts a game of the rooms as they are now, saved or not. The game never changes them.
    void play();
    void stop();
    void save_game();
    /// If that fails, any game that is being played goes on.
    void load_game();

    /// The player's room during a game, and else the current one.
    [[nodiscard]] Room& shown_room() const;

    /// Shows the error, or else `success` if there is one. Returns whether all went well.
    bool report(const keel::result<void>& outcome, const std::string& success = "");

    keel::asset_cache assets;
    std::list<RoomFile> files;
    /// The one that is being edited.
    RoomFile* current = nullptr;
    /// Null unless a game is being played.
    std::unique_ptr<Playthrough> game;
    std::string status;
    bool is_status_an_error = false;

private:
    /// Has the cache read the rooms as the editor has them now, in place of their files.
    keel::result<void> publish_rooms();
    void start_game(bool from_save);
    [[nodiscard]] RoomFile* file_of(std::string_view key);

    std::filesystem::path folder_;
    std::filesystem::path save_file_;
    keel::folder_watcher watcher_{folder_};
    std::shared_ptr<const keel::asset_source> published_;
};
