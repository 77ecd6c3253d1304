#pragma once

#include "game.hpp"
#include "scripts.hpp"

#include <array>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

/// The keys of the rooms' files.
inline constexpr std::array room_keys{"room.json", "cellar.json"};

/// A game in progress, which needs no editor. Each of its rooms is an instance of that room's file.
/// So a save holds only what the player has changed, and the rooms follow their files.
class Playthrough {
public:
    /// `on_error` hears of each script or flow graph that fails.
    Playthrough(keel::asset_cache& assets, std::function<void(const keel::error&)> on_error);

    /// Begins a new game. Call this or `load`, once.
    keel::result<void> start();
    keel::result<void> load(const std::filesystem::path& file);
    keel::result<void> save(const std::filesystem::path& file) const;

    void update(Input input, float seconds);
    void restart_scripts() { scripts_.reset(); }

    /// The room that the player is in, or else the first.
    [[nodiscard]] Room& current_room() const;

    /// By key. They are saved together, so handles and wires may lead from one into another.
    std::map<std::string, keel::ref<Room>> rooms;

private:
    void steer_guards(const Step& step);
    void take_stairs(const Step& step) const;
    void check(const keel::result<void>& outcome) const;

    keel::asset_cache& assets_;
    std::function<void(const keel::error&)> on_error_;
    keel::flow::host host_{types, assets_};
    std::optional<Scripts> scripts_;
};
