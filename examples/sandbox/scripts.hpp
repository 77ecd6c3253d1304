#pragma once

#include "game.hpp"

#include <keel/lua.hpp>

#include <map>
#include <string>

/// The Lua state of one game. Every class of the catalog is in it, with no code for each.
class Scripts {
public:
    explicit Scripts(const keel::lua::options& options) : lua_(types, options) {}

    /// Calls the function that the guard's script returns. A script that fails gives its error
    /// once, and after that its guards stand still.
    keel::result<void> steer(Guard& guard, Player& player, Room& room);

private:
    keel::result<keel::lua::function> run(const keel::asset<Script>& script);

    keel::lua::state lua_;
    /// By the script's key. The function of one that has failed is empty.
    std::map<std::string, keel::lua::function> functions_;
};
