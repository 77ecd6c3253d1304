#include "room_file.hpp"

#include <keel/json.hpp>

#include <utility>

RoomFile::RoomFile(keel::asset_cache& assets, const std::filesystem::path& folder,
                   std::string file_key)
    : key(std::move(file_key)), edits(types, room, {.context = assets}), assets_(assets),
      path_(folder / key) {}

keel::result<void> RoomFile::open() {
    const keel::result<void> loaded =
        keel::load_json_into(types, room, path_, {.context = assets_});
    if (loaded && !room) {
        return keel::error{keel::errc::bad_value, key + ": the root is null, and not a Room"};
    }
    return loaded.and_then([&] { return edits.mark_saved(); }).and_then([&] {
        return edits.clear();
    });
}

keel::result<void> RoomFile::reload() {
    const keel::result<void> loaded =
        keel::load_json_into(types, *room, path_, {.context = assets_})
            .and_then([&] { return edits.commit("Reload"); })
            .and_then([&] { return edits.mark_saved(); });
    problem = loaded ? "" : loaded.error().message();
    return loaded;
}

keel::result<void> RoomFile::save() {
    return keel::save_json(types, room, path_).and_then([&] {
        problem.clear();
        return edits.mark_saved();
    });
}
