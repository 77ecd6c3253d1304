#pragma once

#include "plugin.hpp"

#include <catch2/catch_test_macros.hpp>

#include <dlfcn.h>

namespace game {

/// Keeps the plugin loaded. Declare it before any handle to one of the plugin's objects.
class OpenPlugin {
public:
    OpenPlugin() : library_(dlopen(PLUGIN_FILE, RTLD_NOW | RTLD_LOCAL)) {
        if (library_ == nullptr) {
            FAIL(dlerror());
        }
        auto* const entry =
            reinterpret_cast<decltype(&game_plugin)>(dlsym(library_, "game_plugin"));
        REQUIRE(entry != nullptr);
        plugin_ = entry();
    }

    OpenPlugin(const OpenPlugin&) = delete;
    OpenPlugin& operator=(const OpenPlugin&) = delete;

    ~OpenPlugin() { dlclose(library_); }

    const Plugin* operator->() const { return plugin_; }

private:
    void* library_;
    const Plugin* plugin_ = nullptr;
};

/// `dlclose` succeeds even when it leaves a library in memory.
inline bool plugin_is_in_memory() {
    void* const library = dlopen(PLUGIN_FILE, RTLD_NOW | RTLD_NOLOAD);
    if (library != nullptr) {
        dlclose(library);
    }
    return library != nullptr;
}

} // namespace game
