#pragma once

#include "game.hpp"

#include <filesystem>
#include <string>

/// A room as the editor has it, with its file and its undo history.
class RoomFile {
public:
    RoomFile(keel::asset_cache& assets, const std::filesystem::path& folder, std::string file_key);
    // The history refers to `room`, which must stay where it is.
    RoomFile(const RoomFile&) = delete;
    RoomFile& operator=(const RoomFile&) = delete;

    /// Call it once, first.
    keel::result<void> open();
    /// Loads the file into the living objects, as a step that can be undone.
    keel::result<void> reload();
    keel::result<void> save();

    /// The file's key in the folder.
    std::string key;
    /// Once open, it stays the same object, whatever is reloaded or undone.
    keel::ref<Room> room;
    keel::history edits;
    /// Why the room lacks the latest changes to its file. It is empty if the room has them.
    std::string problem;

private:
    keel::asset_cache& assets_;
    std::filesystem::path path_;
};
