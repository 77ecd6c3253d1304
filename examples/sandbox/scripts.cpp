#include "scripts.hpp"

keel::result<keel::lua::function> Scripts::run(const keel::asset<Script>& script) {
    if (!script) {
        return script.error();
    }
    return keel::lua::run<keel::lua::function>(lua_, script->text, script.key());
}

keel::result<void> Scripts::steer(Guard& guard, Player& player, Room& room) {
    const auto [place, is_new] = functions_.try_emplace(std::string{guard.script.key()});
    keel::lua::function& function = place->second;
    keel::result<void> outcome;
    if (is_new) {
        outcome = run(guard.script).transform([&](const auto& returned) { function = returned; });
    }
    if (function) {
        outcome = function(guard, player, room);
    }
    if (!function || !outcome) {
        function = {};
        guard.heading = {};
    }
    return outcome;
}
