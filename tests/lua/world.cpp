#include "lua/world.hpp"

#include <catch2/catch_test_macros.hpp>

namespace world {

const keel::catalog& types() {
    static const keel::catalog made{keel::registry<Door, Odd<int>>{}};
    return made;
}

const keel::catalog& extra_types() {
    static const keel::catalog made{keel::registry<Gate>{}};
    return made;
}

scripted::scripted(const keel::catalog& classes, keel::lua::options settings)
    : state(luaL_newstate()) {
    luaL_openlibs(state);
    settings.on_error = [this](const keel::error& problem) {
        reports_ += problem.message() + "\n";
    };
    keel::lua::open(state, classes, settings);
    keel::lua::set_global(state, "door", door);
    run(R"(
        function fails(text, action, ...)
            local is_ok, message = pcall(action, ...)
            if is_ok or not message:find(text, 1, true) then
                error("wanted '" .. text .. "', got: " .. (is_ok and "no error" or message), 2)
            end
        end
        function collect() for _ = 1, 4 do collectgarbage() end end)");
}

scripted::~scripted() {
    CHECK((state == nullptr || lua_gettop(state) == 0));
    close();
    door.reset();
    CHECK(alive() == 0);
    INFO(reports_);
    CHECK(reports_.empty());
}

std::string scripted::error_of(std::string_view script) const {
    const keel::result<void> done = keel::lua::run(state, script, "test.lua");
    return done ? "" : done.error().message();
}

void scripted::run(std::string_view script) const {
    const std::string message = error_of(script);
    INFO(message);
    CHECK(message.empty());
}

void scripted::close() {
    if (state != nullptr) {
        lua_close(std::exchange(state, nullptr));
    }
}

} // namespace world
